/* What each operation promises, and checking a call against the reference back end.
 *
 * A call is checked when it is given a report, or when it is the Nth of a context with
 * check_every = N. The back end then runs twice on copies of the inputs, with poisoned outputs and
 * workspace between guard bands, and the reference runs once. If the verdict is not a pass, the
 * call returns GEODET_ERROR_MISMATCH and leaves the caller's output untouched. A checked call
 * allocates and synchronises, so it is refused during a graph capture. Collective calls are counted
 * by their communicator, and a mismatch on one rank is that error on all. */
#ifndef GEODET_CHECK_H
#define GEODET_CHECK_H

#include <geodet/ranks.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum geodet_operation {
    GEODET_OPERATION_SYNTHESIS = 1,
    GEODET_OPERATION_ADJOINT = 2,
    GEODET_OPERATION_ANALYSIS = 3,
    GEODET_OPERATION_SPECTRUM = 4,
    GEODET_OPERATION_TILE_REDUCTION = 5,
    /* Its bounds are over each element's sum(|x|) for a sum, and over that divided by the ranks for
     * a mean. Its min and max are exact. Two runs may differ. */
    GEODET_OPERATION_FAST_TILE_REDUCTION = 6,
    GEODET_OPERATION_KNN = 7, /* and the pairs within a radius */
    GEODET_OPERATION_FARTHEST = 8,
    GEODET_OPERATION_GROUPING = 9, /* all of grouping.h, and the voxels */
    GEODET_OPERATION_SEGMENTS = 10,
    GEODET_OPERATION_POLYGONS = 11,
    GEODET_OPERATION_QUADTREE = 12,
    GEODET_OPERATION_PIXELS = 13, /* all of pixels.h but the centres */
    GEODET_OPERATION_PIXEL_CENTRES = 14,
    GEODET_OPERATION_FILTER = 15,
    GEODET_OPERATION_RANDOM_COEFFICIENTS = 16
} geodet_operation;

/* How far a result may be from the reference's, for each item of a batch. Bounds of 0 mean the same
 * bits. Whatever the bounds, one call on one machine always gives the same bits.
 *
 * A right result can cancel to nothing, so its norm counts as at least the input's norm times the
 * operator's, and its peak as at least that floor spread evenly over its elements. */
typedef struct geodet_contract {
    size_t size;
    double norm_bound;    /* on the L2 norm of the error, over the result's norm */
    double element_bound; /* on any one element's error, over the result's peak */
} geodet_contract;

GEODET_API void geodet_contract_init(geodet_contract *contract, size_t size);

/* `extent` is the size that the bound grows with. On the sphere it is lmax, and `precision` is
 * GEODET_FLOAT32 or GEODET_FLOAT64. For tiles it is the number of ranks, and `precision` is their
 * dtype. A gradient has the contract of its operation. */
GEODET_API geodet_status geodet_contract_describe(geodet_operation operation,
                                                  geodet_dtype precision, int64_t extent,
                                                  geodet_contract *contract);

/* Where several apply, the verdict is the last in this list. */
typedef enum geodet_verdict {
    GEODET_VERDICT_PASS = 0,
    GEODET_VERDICT_UNSTABLE = 1,      /* two runs gave different bits */
    GEODET_VERDICT_ROUNDING = 2,      /* outside the contract, but as near as lost digits explain */
    GEODET_VERDICT_GROSS = 3,         /* a wrong value */
    GEODET_VERDICT_UNWRITTEN = 4,     /* an element still holds the poison */
    GEODET_VERDICT_INPUT_CHANGED = 5, /* an input was written to */
    GEODET_VERDICT_OVERRUN = 6        /* a write outside the output or the workspace */
} geodet_verdict;

/* "pass", "unstable", "rounding", "gross", "unwritten", "input-changed" or "overrun". */
GEODET_API const char *geodet_verdict_name(geodet_verdict verdict);

/* Positions count elements from the start of the output; -1 if nothing differs. */
typedef struct geodet_report {
    size_t size;
    int64_t verdict; /* a geodet_verdict */
    int64_t elements;
    int64_t mismatches; /* elements outside the element bound */
    double largest_absolute;
    int64_t largest_absolute_at;
    double largest_relative; /* over the reference's value for that element, where it is not 0 */
    int64_t largest_relative_at;
    double norm_error; /* of the worst item, as geodet_contract.norm_bound measures it */
    double norm_bound;
} geodet_report;

GEODET_API void geodet_report_init(geodet_report *report, size_t size);

/* The rest is for checking what no single call can: a collective, or a kernel of your own. */

typedef enum geodet_fill {
    /* Real numbers in [-1, 1) and integers of any value, which differ by name, rank and position
     * and are the same on every machine. */
    GEODET_FILL_SEEDED = 0,
    /* The same, but half are zeros of either sign, subnormals, extremes, infinities or NaNs. */
    GEODET_FILL_SPECIAL = 1,
    GEODET_FILL_RANK = 2, /* the rank's number */
    /* For an output before its first run and its second: NaNs that no arithmetic gives. */
    GEODET_FILL_FIRST_POISON = 3,
    GEODET_FILL_SECOND_POISON = 4
} geodet_fill;

/* Fills a host array of any dtype but bool. */
GEODET_API geodet_status geodet_array_fill(const geodet_array *array, geodet_fill fill,
                                           const char *name, int32_t rank);

/* Its arrays are on the host, with one dtype and shape unless they say otherwise. */
typedef struct geodet_comparison {
    size_t size;
    const geodet_array *expected;
    const geodet_array *first_run;
    /* Default null. It shows an unstable result and, if it was written over
     * GEODET_FILL_SECOND_POISON, an unwritten one. */
    const geodet_array *second_run;
    /* For float32, float64 and complex results, whose first axis is then the batch. Default null:
     * the same bits. */
    const geodet_contract *contract;
    const double *norm_floors; /* one for each item of the batch; default null: 0 */
    /* For a reduction, in place of a contract: its inputs, stacked along a new first axis. A
     * difference that their order explains, or a NaN with other bits, is rounding, and in the fast
     * mode a pass. Default null. */
    const geodet_array *terms;
    geodet_reduction reduction; /* default GEODET_REDUCTION_SUM */
    geodet_mode mode;           /* default GEODET_MODE_EXACT */
    /* Bool. Receives true where either run mismatches. Default null. */
    const geodet_array *mismatches;
} geodet_comparison;

GEODET_API void geodet_comparison_init(geodet_comparison *comparison, size_t size);

/* Succeeds whatever the verdict, which is pass, unstable, rounding, gross or unwritten. The numbers
 * are those of the worse run, or of the first if neither is worse. */
GEODET_API geodet_status geodet_compare(const geodet_comparison *comparison, geodet_report *report);

#ifdef __cplusplus
}
#endif
#endif

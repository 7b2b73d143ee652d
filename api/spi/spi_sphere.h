/* The sphere family: two transforms, from which the core builds analysis, and what works on
 * coefficients alone. */
#pragma once

#include "spi_off_grid.h"
#include "spi_slots.h"

#include <geodet/sphere.h>

/* A northern ring and its mirror image. Each function of theta is rounded from its exact value,
 * since none can be had from another without loss near the pole or the equator. */
typedef struct spi_ring_pair {
    double cosine;
    double sine;
    double versine; /* 1 - cos(theta) */
    double weight;  /* of one pixel, in analysis */
    int64_t length; /* pixels in each ring */
    /* The index of the first pixel, or -1 for no ring. The equator has no south. If a grid's
     * hemispheres differ, each ring has a pair of its own, and the problem does not iterate. */
    int64_t north;
    int64_t south;
    bool shifted; /* the first pixel is at phi = pi / length, not at 0 */
} spi_ring_pair;

/* A set holds the orders m = first_order + i * order_step, for i below `orders`: all up to mmax,
 * unless it is a rank's share. */
typedef struct spi_modes {
    int64_t lmax;
    int64_t mmax;
    int64_t count; /* complex numbers in one set */
    geodet_layout layout;
    int32_t orders;
    int32_t first_order;
    int32_t order_step;
} spi_modes;

/* Rank r has the orders m with m % ranks = r, and the pairs from first_pairs[r] up to first_pairs[r
 * + 1]. A transform on one rank is the case ranks = 1. */
typedef struct spi_spread {
    int32_t rank;
    int32_t ranks;
    const int64_t *first_pairs; /* lasts as long as the plan */
} spi_spread;

/* The pixel counts and indices, and the modes, are those of the rank's share. */
typedef struct spi_sht_problem {
    const spi_ring_pair *pairs; /* pole to equator; lasts as long as the plan */
    int64_t pair_count;
    int64_t pixels;
    int64_t whole_pixels;
    spi_spread spread;
    spi_modes modes;
    geodet_dtype precision;
    int32_t spin; /* above 0, a batch is even, and is Q and U, or E and B, in turn */
    int64_t table_bytes;
    bool plain_phase;  /* without the Condon-Shortley factor (-1)^m */
    bool drops_orders; /* a ring has none above half of its length */
    bool iterates;     /* HEALPix that folds: a back end with the slots for it does the iterating */
    /* The same up to a lower degree, for the default analysis; or null. Lasts as long as the plan.
     */
    const struct spi_sht_problem *coarse;
} spi_sht_problem;

/* Rank r's part is from bounds[r] up to bounds[r + 1], in units. */
typedef struct spi_parts {
    void *data;
    const int64_t *bounds;
} spi_parts;

/* Sends every rank its part and receives theirs, in stream order. All ranks must call it equally
 * often, so a batch is cut into rounds by sizes that they all know. */
typedef struct spi_exchanger {
    geodet_status (*exchange)(const struct spi_exchanger *exchanger, spi_parts sent,
                              spi_parts received, int64_t unit_bytes, const spi_call *call);
} spi_exchanger;

typedef struct spi_transform {
    int64_t batch;
    /* The plan's, or float64 on a back end that `widens`. Coefficients are the matching complex. */
    geodet_dtype precision;
    const void *input;
    void *output;
    bool weighted;         /* each pixel, read or written, is multiplied by its ring's weight */
    double order_factor;   /* on each coefficient with m > 0, read or written */
    double nyquist_factor; /* if the plan drops orders, on the one at half of a ring's length */
    const spi_exchanger *exchanger; /* for use between the two stages, if there are several ranks */
    int32_t iterations;             /* above 0 in the two iterated transforms alone */
    int32_t coarse_iterations;      /* 0 for one level; with two, `iterations` is 1 */
} spi_transform;

/* output[i] = (keep[i % keep_count] ? x[i] : 0) + y_factor * y[i], over real numbers. */
typedef struct spi_combination {
    int64_t count;
    const void *x;
    const uint8_t *keep; /* null keeps all */
    int64_t keep_count;
    const void *y; /* null adds nothing; of the output's precision */
    double y_factor;
    void *output;             /* may be x or y, at equal precision */
    geodet_dtype x_precision; /* differs from the output's only on a back end that `widens` */
    geodet_dtype precision;
} spi_combination;

typedef struct spi_spectrum {
    spi_modes modes;
    int64_t batch;  /* of spectra */
    bool polarised; /* each six of them come from three sets */
    geodet_dtype precision;
    geodet_dtype output_precision; /* the same, or float64 */
    const void *a;
    const void *b; /* never null; may be `a` */
    void *output;
} spi_spectrum;

/* output = addend + (((scale * factor) * root^power) * order_factor) * input, as geodet_filter.
 * The modes may be one rank's share of both sets, and the output may be the addend. */
typedef struct spi_filter {
    spi_modes from;
    spi_modes to;
    int64_t batch; /* of the output */
    int64_t
        spacing; /* the input's sets go to every so many of the output's, and the rest get none */
    geodet_dtype precision;
    const void *input;
    const void *factors; /* may be null; set i takes row i % factor_rows */
    int64_t factor_rows;
    double scale;
    int32_t root_power;
    double order_factor; /* where m > 0 */
    /* May be null. Otherwise order m also has the factor by_order[m] (i m slope)^order_power, where
     * the slope is 1 or -1, and the bits are not fixed. */
    const double *by_order;
    int32_t order_power;
    int32_t slope;
    const void *addend; /* may be null; like the output */
    void *output;
} spi_filter;

/* Each `components` sets are a lower triangular matrix times so many draws of spectra.h's z. */
typedef struct spi_random {
    spi_modes modes;
    int64_t batch;
    int32_t components;
    geodet_dtype precision;
    uint64_t seed;
    const double *matrices; /* [l][row][column] */
    void *output;
} spi_random;

/* As geodet_rotation. The modes have mmax = lmax. */
typedef struct spi_rotation {
    spi_modes modes;
    int64_t batch;
    geodet_dtype precision;
    double angles[3];
    const void *more_angles; /* may be null */
    geodet_dtype angle_dtype;
    int32_t derivatives[3];
    bool plain_phase;
    bool gradient;
    const void *input;
    void *output;
} spi_rotation;

typedef geodet_status spi_transformer(const void *plan, const spi_transform *job,
                                      const spi_call *call);

#define SPI_SPHERE_SLOTS(X)                                                                        \
    /* Uses only the call's device and error. */                                                   \
    X(REQUIRED, geodet_status, sphere, create, const spi_sht_problem *problem, void **plan,        \
      const spi_call *call)                                                                        \
    X(REQUIRED, void, sphere, destroy, void *plan)                                                 \
    X(REQUIRED, int64_t, sphere, plan_bytes, const void *plan)                                     \
    /* Enough for either transform of this batch. It never falls as the batch grows. */            \
    X(REQUIRED, int64_t, sphere, workspace_bytes, const void *plan, int64_t batch)                 \
    /* A number for ranks to compare. Null if the problem alone fixes the exchange's layout. */    \
    X(OPTIONAL, int64_t, sphere, exchange_size, const void *plan)                                  \
    X(REQUIRED, geodet_status, sphere, synthesis, const void *plan, const spi_transform *job,      \
      const spi_call *call)                                                                        \
    X(REQUIRED, geodet_status, sphere, adjoint, const void *plan, const spi_transform *job,        \
      const spi_call *call)                                                                        \
    /* All three or none. They give analysis.c's sum, in which F is the transform with this job,   \
     * without a Legendre pass for each term: see spi_projection.h. */                             \
    X(OPTIONAL, int64_t, sphere, iterated_workspace_bytes, const void *plan, int64_t batch)        \
    X(OPTIONAL, geodet_status, sphere, iterated_synthesis, const void *plan,                       \
      const spi_transform *job, const spi_call *call)                                              \
    X(OPTIONAL, geodet_status, sphere, iterated_adjoint, const void *plan,                         \
      const spi_transform *job, const spi_call *call)                                              \
    SPI_RUNS(X, sphere, combine, spi_combination)                                                  \
    SPI_RUNS(X, sphere, spectrum, spi_spectrum)                                                    \
    SPI_RUNS(X, sphere, filter, spi_filter)                                                        \
    SPI_RUNS(X, sphere, random, spi_random)                                                        \
    X(REQUIRED, int64_t, sphere, rotate_workspace_bytes, int64_t lmax, int64_t batch)              \
    SPI_RUNS(X, sphere, rotate, spi_rotation)                                                      \
    /* The Fourier transforms that resampling needs, and their workspace for any batch. */         \
    X(REQUIRED, geodet_status, sphere, circles_create, const spi_circles *sizes, void **plan,      \
      int64_t *workspace_bytes, const spi_call *call)                                              \
    X(REQUIRED, void, sphere, circles_destroy, void *plan)                                         \
    X(REQUIRED, geodet_status, sphere, resample, const void *plan, const spi_resampling *job,      \
      const spi_call *call)                                                                        \
    /* From fine maps to values, and the transpose. The workspace serves either. */                \
    X(REQUIRED, int64_t, sphere, scattered_workspace_bytes, const spi_scattered *job)              \
    SPI_RUNS(X, sphere, sample, spi_scattered)                                                     \
    SPI_RUNS(X, sphere, deposit, spi_scattered)

typedef struct spi_sphere_table {
    /* The core keeps the steps of a composed operation in float64, and rounds once at the end. */
    bool widens;
    SPI_SPHERE_SLOTS(SPI_FIELD)
} spi_sphere_table;

SPI_SPHERE_SLOTS(SPI_FUNCTION)

/* The sphere family's cases. */
#pragma once

#include "buffer.h"
#include "cases.h"
#include "reduced.h"

typedef enum sphere_operation {
    SPHERE_SYNTHESIS,
    SPHERE_ADJOINT,
    SPHERE_ANALYSIS,
    SPHERE_POWER,
    SPHERE_CROSS,
    /* Those of fields.h. */
    SPHERE_REGRID,
    SPHERE_WINDS,
    SPHERE_SLOPES,
    SPHERE_DIVERGENCE,
    SPHERE_FIT
} sphere_operation;

typedef struct sphere_problem {
    sphere_operation operation;
    geodet_dtype precision;
    int64_t nside; /* 0 for a spectrum, or another grid */
    geodet_order order;
    geodet_latitudes latitudes;
    reduced_kind reduced;
    int64_t rings; /* 0 on HEALPix */
    int64_t longitudes;
    int64_t spin;
    int64_t lmax;
    int64_t mmax;
    int64_t batch;
    int64_t iterations;  /* -1 for the library's default */
    int64_t table_bytes; /* -1 for the library's default */
    bool polarised;
    bool dense;
    bool ring_weights;
    bool shared_mask;
    bool own_masks;
    bool unaligned;
    bool plain_phase;
    bool drops_orders;
    bool gradient;
} sphere_problem;

/* What a case_instance of the family points to. */
typedef struct sphere_state {
    sphere_problem problem;
    const target *where;
    geodet_grid *grid;
    geodet_sht *plan;
    geodet_analysis_options analysis;
    case_buffer input, second_input, mask, output, workspace;
} sphere_state;

extern const case_row sphere_rows[];

bool sphere_problem_parse(const char *text, sphere_problem *problem);

bool sphere_case_parse(const char *text, test_case *entry);

/* Reads a word of case names, such as "nest" or "xy-n-e". */
bool sphere_order_parse(const char *word, geodet_order *order);

/* The maps or sets in one item of the batch. */
int64_t sphere_components(const sphere_problem *problem);

/* Transforms in one call. The default analysis on HEALPix costs about as much as 3 iterations. */
static inline int64_t sphere_passes(const sphere_problem *problem) {
    return 1 + 2 * (problem->iterations >= 0 ? problem->iterations : problem->nside ? 3 : 0);
}

/* These three are for a transform, not a spectrum. */
geodet_status sphere_make_grid(const sphere_problem *problem, geodet_grid **grid);
geodet_operation sphere_kind(const sphere_problem *problem);
geodet_sht_options sphere_plan_options(const sphere_problem *problem);

/* Sets a transform's `least` from its `data_bytes`. */
geodet_status sphere_count_work(const sphere_problem *problem, const geodet_grid *grid,
                                case_instance *instance);

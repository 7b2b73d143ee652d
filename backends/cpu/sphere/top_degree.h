/* The functions f[m] of a level's greatest degree L, which fix its projection. They recur in m:
 *
 *     g(m) f[m - 1] + g(m + 1) f[m + 1] = 2 (m x + s) f[m] / sin(theta)
 *     g(m) f[m - 1] - g(m + 1) f[m + 1] = 2 df[m] / dtheta
 *
 * with g(m)^2 = (L + m) (L - m + 1). Side 0 has the spin negated, and serves the northern rings of
 * Q - i U. Side 1, which only a spin needs, serves the southern ones.
 *
 * Above the spin that is stable downwards, so the table has only two seeds for each span of orders.
 * It is [side][row][pair]. Its rows are m = -1 up to `listed`, and then for each further span the
 * order above it and its last. */
#pragma once

#include "latitudes.h"
#include "level.h"

enum { SPAN = 16 };

typedef struct top_degree {
    const spi_sht_problem *problem;
    const latitude_tables *latitudes;
    const degree_level *level;
    int64_t listed; /* the first order that comes from seeds */
    int64_t rows;
    int64_t pitch;
    int64_t table_bytes;
    double *links;         /* g(m), from m = -spin - 1 up to L + 1 */
    double *inverse_links; /* 0 where g is */
    double *kept;          /* the table, if it is within the plan's budget */
    void *memory;
    int64_t bytes;
} top_degree;

/* The level's problem, tables and limits must outlast it. */
geodet_status top_degree_create(const spi_sht_problem *problem, const latitude_tables *latitudes,
                                const degree_level *level, int64_t budget, top_degree *top,
                                spi_error *error);
void top_degree_destroy(top_degree *top);

geodet_status top_degree_fill(const top_degree *top, double *table, const spi_call *call);

/* The greatest order in the span of m. */
static inline int64_t top_degree_span_end(const top_degree *top, int64_t m) {
    return least(m - m % SPAN + SPAN - 1, top->level->lmax);
}

/* The first of the two rows of seeds for m. */
static inline int64_t top_degree_seed_row(const top_degree *top, int64_t m) {
    return top->listed + 2 + 2 * ((m - top->listed) / SPAN);
}

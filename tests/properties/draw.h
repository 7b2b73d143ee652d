/* Seeded problems for laws that hold whatever the input, and that need no reference. */
#ifndef GEODET_TEST_DRAW_H
#define GEODET_TEST_DRAW_H

#include "support.h"

/* From `least` to `most`, both included. */
int64_t draw(int64_t least, int64_t most);

/* Host arrays that last until the law returns. */
#define SHAPE(...)                                                                                 \
    sizeof((int64_t[]){__VA_ARGS__}) / 8, (int64_t[]) {                                            \
        __VA_ARGS__                                                                                \
    }
geodet_array blank(geodet_dtype dtype, int64_t ndim, const int64_t *shape);
geodet_array blank_like(const geodet_array *model);
/* Whole numbers, so that sums are exact and ties are common: int64, float64 or complex128. */
geodet_array drawn(geodet_dtype dtype, int64_t least, int64_t most, int64_t ndim,
                   const int64_t *shape);

#define REALS(array) ((double *)(array).data)
#define WHOLES(array) ((int64_t *)(array).data)

/* Of the real numbers in two float64 or complex128 arrays. */
double dot(const geodet_array *a, const geodet_array *b);

typedef void law(geodet_context *context);
law pairs_are_the_neighbours_in_reach, cosines_are_of_angles, labels_follow_cells;
law transforms_are_adjoint, gauss_analysis_inverts_synthesis, pixels_come_back,
    neighbours_are_nearest, samples_close_in, grouping_transposes_to_a_sum,
    segments_ignore_row_order, labels_ignore_how_rings_run, leaves_hold_their_points,
    tiles_reduce_as_on_one_rank;

#endif

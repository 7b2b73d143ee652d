/* What the cases of the polygons and of the quadtree share: hard numbers, and sizes. */
#pragma once

#include "arrays.h"

#include "support/random.h"

/* Takes "/f32" or "/f64". */
geodet_dtype name_precision(name_reader *name);

static inline geodet_dtype other_precision(geodet_dtype precision) {
    return precision == GEODET_FLOAT32 ? GEODET_FLOAT64 : GEODET_FLOAT32;
}

/* Fills the entry, unless the name is too long. A small case must also suit an emulated GPU, whose
 * time goes with the `rows`. */
bool plane_case_describe(const char *text, double cost, double rows, test_case *entry);

static inline int64_t random_below(uint64_t *state, int64_t limit) {
    return (int64_t)((random_uniform(state) + 1) / 2 * (double)limit);
}

/* Either sign of 0, of the least and greatest numbers of the precision, and of some between. */
double random_extreme(uint64_t *state, geodet_dtype precision);

/* `steps` numbers of the precision above or below. */
double nudged(double x, int steps, geodet_dtype precision);

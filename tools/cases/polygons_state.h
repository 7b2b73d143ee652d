/* What a case of the polygons, the quadtree or the graph holds. */
#ifndef GEODET_TOOLS_CASES_POLYGONS_STATE_H
#define GEODET_TOOLS_CASES_POLYGONS_STATE_H

#include "buffer.h"
#include "words.h"

#include "program/random.h"

enum { MOST_PLANE_ARRAYS = 8 };

typedef struct plane_state {
    const target *where;
    void *problem; /* the family's */
    case_buffer buffers[MOST_PLANE_ARRAYS];
    geodet_polygon_index *index;
    geodet_quadtree *tree;
} plane_state;

/* With a zeroed problem of that size. */
plane_state *plane_begin(const target *where, size_t problem_bytes, case_instance *instance);
void plane_release(case_instance *instance);

static inline const geodet_array *plane_array(const plane_state *state, int slot) {
    return &state->buffers[slot].array;
}

/* Of shape [rows], or [rows, columns] unless `columns` is ONE_AXIS. */
enum { ONE_AXIS = -1 };
geodet_status plane_allocate(case_instance *instance, int slot, geodet_dtype dtype, int64_t rows,
                             int64_t columns);

/* The same, with `staged` to fill and then pass to plane_upload. */
geodet_status plane_stage(case_instance *instance, int slot, geodet_dtype dtype, int64_t rows,
                          int64_t columns, geodet_array *staged);
geodet_status plane_upload(const plane_state *state, int slot, geodet_array *staged);

/* Takes "/f32" or "/f64". */
bool take_precision(const char **text, geodet_dtype *precision);

/* Fills the entry, unless the name is too long. `load` is the rough number of kernel steps, since a
 * small case must suit an emulated GPU. */
bool plane_case_accept(const char *name, double cost, double load, test_case *entry);

static inline int64_t random_below(uint64_t *state, int64_t limit) {
    return (int64_t)((random_uniform(state) + 1) / 2 * (double)limit);
}

/* Either sign of 0, of the least and greatest numbers of the precision, and of some between. */
double random_extreme(uint64_t *state, geodet_dtype precision);

/* `steps` numbers of the precision above or below. */
double nudged(double x, int steps, geodet_dtype precision);

static inline void array_set_integer(const geodet_array *array, int64_t at, int64_t number) {
    if (array->dtype == GEODET_INT32)
        ((int32_t *)array->data)[at] = (int32_t)number;
    else
        ((int64_t *)array->data)[at] = number;
}

#endif

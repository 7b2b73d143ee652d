#include "polygons_state.h"

#include <float.h>
#include <math.h>

plane_state *plane_begin(const target *where, size_t problem_bytes, case_instance *instance) {
    plane_state *state = allocate_zeroed(1, sizeof *state);
    state->where = where;
    state->problem = allocate_zeroed(1, problem_bytes);
    *instance = (case_instance){.state = state};
    geodet_call_init(&instance->call, sizeof instance->call);
    instance->call.stream = where->stream;
    return state;
}

void plane_release(case_instance *instance) {
    plane_state *state = instance->state;
    geodet_polygon_index_destroy(state->index);
    geodet_quadtree_destroy(state->tree);
    for (int slot = 0; slot < MOST_PLANE_ARRAYS; slot++)
        buffer_free(&state->buffers[slot]);
    free(state->problem);
    free(state);
    instance->state = NULL;
}

geodet_status plane_allocate(case_instance *instance, int slot, geodet_dtype dtype, int64_t rows,
                             int64_t columns) {
    plane_state *state = instance->state;
    geodet_array shape = {NULL, dtype, state->where->device, 1, {rows}};
    if (columns != ONE_AXIS)
        shape.shape[shape.ndim++] = columns;
    TRY(buffer_allocate(&state->buffers[slot], shape, false));
    instance->data_bytes += array_bytes(&shape);
    return GEODET_OK;
}

geodet_status plane_stage(case_instance *instance, int slot, geodet_dtype dtype, int64_t rows,
                          int64_t columns, geodet_array *staged) {
    const plane_state *state = instance->state;
    TRY(plane_allocate(instance, slot, dtype, rows, columns));
    return buffer_stage(&state->buffers[slot], staged);
}

geodet_status plane_upload(const plane_state *state, int slot, geodet_array *staged) {
    return buffer_upload(&state->buffers[slot], staged, state->where->stream);
}

bool take_precision(const char **text, geodet_dtype *precision) {
    *precision = take_word(text, "/f32") ? GEODET_FLOAT32 : GEODET_FLOAT64;
    return *precision == GEODET_FLOAT32 || take_word(text, "/f64");
}

bool plane_case_accept(const char *name, double cost, double load, test_case *entry) {
    entry->cost = cost;
    entry->size = cost > 0.25 ? CASE_LARGE : cost > 0.01 || load > 6000 ? CASE_MEDIUM : CASE_SMALL;
    return snprintf(entry->name, sizeof entry->name, "%s", name) < (int)sizeof entry->name;
}

double random_extreme(uint64_t *state, geodet_dtype precision) {
    static const double sizes[2][8] = {
        {0, FLT_TRUE_MIN, 3 * FLT_TRUE_MIN, FLT_MIN, 1, 1e19, FLT_MAX / 2, FLT_MAX},
        {0, DBL_TRUE_MIN, 3 * DBL_TRUE_MIN, 1e-160, 1, 1e160, DBL_MAX / 2, DBL_MAX}};
    const double size = sizes[precision == GEODET_FLOAT64][random_below(state, 8)];
    return random_below(state, 2) ? size : -size;
}

double nudged(double x, int steps, geodet_dtype precision) {
    const float towards = steps > 0 ? INFINITY : -INFINITY;
    for (int i = 0; i < abs(steps); i++)
        x = precision == GEODET_FLOAT32 ? nextafterf((float)x, towards) : nextafter(x, towards);
    return x;
}

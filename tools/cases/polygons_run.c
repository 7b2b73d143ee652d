#include "polygons.h"

/* RESULTS is the labels, or the two lists of the pairs, one above the other. */
enum { VERTICES, RING_OFFSETS, POLYGON_OFFSETS, GROW, POINTS, OFFSETS, RESULTS };
enum { AREAS = POINTS, CENTROIDS, BOXES };

typedef struct polygons_state {
    case_arrays arrays;
    polygons_problem problem;
    geodet_polygon_index *index;
} polygons_state;

/* Tests of a point against an edge that the reference is given to check a join. */
static const int64_t MOST_CHECKED_TESTS = 4000000000;

static geodet_dtype integers(const polygons_problem *p) {
    return p->narrow ? GEODET_INT32 : GEODET_INT64;
}

static geodet_predicate predicate(const polygons_problem *p) {
    return p->intersects ? GEODET_PREDICATE_INTERSECTS : GEODET_PREDICATE_CONTAINS;
}

static geodet_polygons polygons_of(const polygons_state *state) {
    const geodet_array *rings = arrays_at(&state->arrays, RING_OFFSETS);
    const bool one_ring_each = rings->shape[0] == state->problem.polygons + 1;
    return (geodet_polygons){arrays_at(&state->arrays, VERTICES), rings,
                             one_ring_each ? NULL : arrays_at(&state->arrays, POLYGON_OFFSETS)};
}

static geodet_array list_of(geodet_dtype dtype, int64_t length) {
    return (geodet_array){.dtype = dtype, .ndim = 1, .shape = {length}};
}

static geodet_array table_of(geodet_dtype dtype, int64_t rows, int64_t columns) {
    return (geodet_array){.dtype = dtype, .ndim = 2, .shape = {rows, columns}};
}

static geodet_status make_inputs(polygons_state *state, case_instance *instance) {
    const polygons_problem *p = &state->problem;
    int64_t rings = 0;
    int64_t vertices = 0;
    outlines_count(p, &rings, &vertices);
    TRY(arrays_add_input(instance, VERTICES, table_of(p->precision, vertices, 2)));
    TRY(arrays_add_input(instance, RING_OFFSETS, list_of(integers(p), rings + 1)));
    TRY(arrays_add_input(instance, POLYGON_OFFSETS, list_of(integers(p), p->polygons + 1)));
    TRY(arrays_add_input(instance, GROW, list_of(p->precision, p->polygons)));
    const geodet_dtype precision = p->mixed ? other_precision(p->precision) : p->precision;
    if (p->task < TASK_MEASURE)
        TRY(arrays_add_input(instance, POINTS, table_of(precision, p->points, 2)));
    const geodet_array *host = state->arrays.staged;
    outlines_fill(p, state->arrays.random,
                  &(outline_arrays){host[VERTICES], host[RING_OFFSETS], host[POLYGON_OFFSETS],
                                    host[GROW], host[POINTS]});
    return arrays_upload(&state->arrays);
}

static geodet_status make_index(polygons_state *state, const geodet_call *call) {
    const geodet_polygons polygons = polygons_of(state);
    const geodet_array *grow = state->problem.grows ? arrays_at(&state->arrays, GROW) : NULL;
    geodet_polygon_index_destroy(state->index);
    return geodet_polygon_index_create(state->arrays.where->context, &polygons, grow, call,
                                       &state->index);
}

/* The lists are made anew only if the total changes, so a repeated call allocates nothing here. */
static geodet_status count(polygons_state *state, const geodet_call *call) {
    case_arrays *arrays = &state->arrays;
    int64_t total = 0;
    TRY(geodet_polygon_count(state->index, arrays_at(arrays, POINTS), predicate(&state->problem),
                             arrays_at(arrays, OFFSETS), &total, call));
    geodet_array lists = *arrays_at(arrays, RESULTS);
    if (lists.shape[1] == total)
        return GEODET_OK;
    lists.shape[1] = total;
    buffer_free(&arrays->buffers[RESULTS]);
    return buffer_allocate(&arrays->buffers[RESULTS], lists, false);
}

static geodet_status list(const polygons_state *state, const geodet_call *call) {
    const case_arrays *arrays = &state->arrays;
    const geodet_array point_rows = array_item(arrays_at(arrays, RESULTS), 0);
    const geodet_array polygon_rows = array_item(arrays_at(arrays, RESULTS), 1);
    return geodet_polygon_pairs(state->index, arrays_at(arrays, POINTS), predicate(&state->problem),
                                arrays_at(arrays, OFFSETS), &point_rows, &polygon_rows, call);
}

static geodet_status prepare(const char *name, const target *where, case_instance *instance) {
    polygons_state *state = arrays_open(sizeof *state, name, where, instance);
    const polygons_problem *p = &state->problem;
    instance->streams = false;
    if (!polygons_problem_parse(name, &state->problem))
        die("malformed case name: %s", name);
    TRY(make_inputs(state, instance));
    if (p->task == TASK_HOLES) {
        const int64_t rings = arrays_at(&state->arrays, RING_OFFSETS)->shape[0] - 1;
        return arrays_add_output(instance, RESULTS, list_of(GEODET_BOOL, rings));
    }
    if (p->task == TASK_MEASURE) {
        TRY(arrays_add_output(instance, AREAS, list_of(GEODET_FLOAT64, p->polygons)));
        TRY(arrays_add_output(instance, CENTROIDS, table_of(GEODET_FLOAT64, p->polygons, 2)));
        return arrays_add_output(instance, BOXES, table_of(GEODET_FLOAT64, p->polygons, 4));
    }
    const double start = seconds_now();
    TRY(make_index(state, &instance->call));
    instance->plan_seconds = seconds_now() - start;
    if (p->task == TASK_LABEL)
        return arrays_add_output(instance, RESULTS, list_of(integers(p), p->points));
    TRY(arrays_add_output(instance, OFFSETS, list_of(GEODET_INT64, p->points + 1)));
    TRY(arrays_add_output(instance, RESULTS, table_of(integers(p), 2, 0)));
    instance->prepared_outputs = p->task == TASK_PAIRS;
    return p->task == TASK_PAIRS ? count(state, &instance->call) : GEODET_OK;
}

static geodet_status join(polygons_state *state, const geodet_call *call) {
    case_buffer *buffers = state->arrays.buffers;
    /* The reference would take days over a slide, so a check takes its first points. */
    const int64_t affordable = MOST_CHECKED_TESTS / (buffers[VERTICES].array.shape[0] + 1);
    if (call->report && affordable < state->problem.points) {
        buffers[POINTS].array.shape[0] = affordable;
        buffers[OFFSETS].array.shape[0] = affordable + 1;
    }
    TRY(make_index(state, call));
    TRY(count(state, call));
    return list(state, call);
}

static geodet_status run(const case_instance *instance) {
    polygons_state *state = instance->state;
    const case_arrays *arrays = &state->arrays;
    const geodet_call *call = &instance->call;
    const geodet_polygons polygons = polygons_of(state);
    switch (state->problem.task) {
    case TASK_LABEL:
        return geodet_polygon_label(state->index, arrays_at(arrays, POINTS),
                                    predicate(&state->problem), arrays_at(arrays, RESULTS), call);
    case TASK_COUNT:
        return geodet_polygon_count(state->index, arrays_at(arrays, POINTS),
                                    predicate(&state->problem), arrays_at(arrays, OFFSETS), NULL,
                                    call);
    case TASK_PAIRS:
        return list(state, call);
    case TASK_MEASURE:
        return geodet_polygon_measure(arrays->where->context, &polygons, arrays_at(arrays, AREAS),
                                      arrays_at(arrays, CENTROIDS), arrays_at(arrays, BOXES), call);
    case TASK_HOLES:
        return geodet_polygon_holes(arrays->where->context, &polygons, arrays_at(arrays, RESULTS),
                                    call);
    default:
        return join(state, call);
    }
}

static void release(case_instance *instance) {
    const polygons_state *state = instance->state;
    geodet_polygon_index_destroy(state->index);
    arrays_release(instance);
}

const case_family polygons_family = {polygons_rows, polygons_case_parse, prepare, run, release,
                                     NULL};

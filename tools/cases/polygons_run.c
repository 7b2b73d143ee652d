#include "polygons.h"

/* Measuring keeps its three results where a join keeps its own. */
enum { VERTICES, RING_OFFSETS, POLYGON_OFFSETS, GROW, POINTS, OFFSETS, FIRST, SECOND };

/* Tests of a point against an edge that the reference is given to check a join. */
static const int64_t MOST_CHECKED_TESTS = 4000000000;

static geodet_dtype integers(const polygons_problem *p) {
    return p->narrow ? GEODET_INT32 : GEODET_INT64;
}

static geodet_predicate predicate(const polygons_problem *p) {
    return p->intersects ? GEODET_PREDICATE_INTERSECTS : GEODET_PREDICATE_CONTAINS;
}

static geodet_polygons polygons_of(const plane_state *state) {
    const polygons_problem *p = state->problem;
    const bool one_ring_each = plane_array(state, RING_OFFSETS)->shape[0] == p->polygons + 1;
    return (geodet_polygons){plane_array(state, VERTICES), plane_array(state, RING_OFFSETS),
                             one_ring_each ? NULL : plane_array(state, POLYGON_OFFSETS)};
}

static geodet_status make_inputs(const char *name, case_instance *instance) {
    const plane_state *state = instance->state;
    const polygons_problem *p = state->problem;
    int64_t rings = 0;
    int64_t vertices = 0;
    outlines_count(p, &rings, &vertices);
    const geodet_dtype other = p->precision == GEODET_FLOAT32 ? GEODET_FLOAT64 : GEODET_FLOAT32;
    outline_arrays host;
    TRY(plane_stage(instance, VERTICES, p->precision, vertices, 2, &host.vertices));
    TRY(plane_stage(instance, RING_OFFSETS, integers(p), rings + 1, ONE_AXIS, &host.ring_offsets));
    TRY(plane_stage(instance, POLYGON_OFFSETS, integers(p), p->polygons + 1, ONE_AXIS,
                    &host.polygon_offsets));
    TRY(plane_stage(instance, GROW, p->precision, p->polygons, ONE_AXIS, &host.grow));
    TRY(plane_stage(instance, POINTS, p->mixed ? other : p->precision, p->points, 2, &host.points));
    outlines_fill(p, random_seed(name), &host);
    TRY(plane_upload(state, VERTICES, &host.vertices));
    TRY(plane_upload(state, RING_OFFSETS, &host.ring_offsets));
    TRY(plane_upload(state, POLYGON_OFFSETS, &host.polygon_offsets));
    TRY(plane_upload(state, GROW, &host.grow));
    return plane_upload(state, POINTS, &host.points);
}

static geodet_status make_index(const plane_state *state, const geodet_call *call,
                                geodet_polygon_index **index) {
    const polygons_problem *p = state->problem;
    const geodet_polygons polygons = polygons_of(state);
    return geodet_polygon_index_create(state->where->context, &polygons,
                                       p->grows ? plane_array(state, GROW) : NULL, call, index);
}

static geodet_status prepare(const char *name, const target *where, case_instance *instance) {
    plane_state *state = plane_begin(where, sizeof(polygons_problem), instance);
    const polygons_problem *p = state->problem;
    if (!polygons_problem_parse(name, state->problem))
        die("malformed case name: %s", name);
    TRY(make_inputs(name, instance));
    if (p->task == TASK_MEASURE) {
        TRY(plane_allocate(instance, OFFSETS, GEODET_FLOAT64, p->polygons, ONE_AXIS));
        TRY(plane_allocate(instance, FIRST, GEODET_FLOAT64, p->polygons, 2));
        return plane_allocate(instance, SECOND, GEODET_FLOAT64, p->polygons, 4);
    }
    const double start = seconds_now();
    TRY(make_index(state, &instance->call, &state->index));
    instance->plan_seconds = seconds_now() - start;
    if (p->task == TASK_LABEL)
        return plane_allocate(instance, FIRST, integers(p), p->points, ONE_AXIS);
    TRY(plane_allocate(instance, OFFSETS, GEODET_INT64, p->points + 1, ONE_AXIS));
    int64_t total = 0;
    if (p->task == TASK_PAIRS)
        TRY(geodet_polygon_count(state->index, plane_array(state, POINTS), predicate(p),
                                 plane_array(state, OFFSETS), &total, &instance->call));
    TRY(plane_allocate(instance, FIRST, integers(p), total, ONE_AXIS));
    return plane_allocate(instance, SECOND, integers(p), total, ONE_AXIS);
}

/* The lists only grow, so that a repeated call allocates nothing for them. */
static geodet_status make_room(plane_state *state, int slot, int64_t total, geodet_array *list) {
    case_buffer *buffer = &state->buffers[slot];
    *list = buffer->array;
    list->shape[0] = total;
    if (total <= buffer->array.shape[0])
        return GEODET_OK;
    buffer_free(buffer);
    TRY(buffer_allocate(buffer, *list, false));
    *list = buffer->array;
    return GEODET_OK;
}

static geodet_status count_and_list(plane_state *state, const geodet_polygon_index *index,
                                    const geodet_call *call) {
    const polygons_problem *p = state->problem;
    geodet_array points = *plane_array(state, POINTS);
    geodet_array offsets = *plane_array(state, OFFSETS);
    /* The reference would take days over a slide, so a check takes its first points. */
    const int64_t affordable = MOST_CHECKED_TESTS / (plane_array(state, VERTICES)->shape[0] + 1);
    if (call->report && affordable < p->points) {
        points.shape[0] = affordable;
        offsets.shape[0] = affordable + 1;
    }
    int64_t total = 0;
    TRY(geodet_polygon_count(index, &points, predicate(p), &offsets, &total, call));
    geodet_array lists[2];
    TRY(make_room(state, FIRST, total, &lists[0]));
    TRY(make_room(state, SECOND, total, &lists[1]));
    return geodet_polygon_pairs(index, &points, predicate(p), &offsets, &lists[0], &lists[1], call);
}

static geodet_status join(plane_state *state, const geodet_call *call) {
    geodet_polygon_index *index = NULL;
    TRY(make_index(state, call, &index));
    const geodet_status status = count_and_list(state, index, call);
    geodet_polygon_index_destroy(index);
    return status;
}

static geodet_status run(const case_instance *instance) {
    plane_state *state = instance->state;
    const polygons_problem *p = state->problem;
    const geodet_call *call = &instance->call;
    const geodet_array *points = plane_array(state, POINTS);
    const geodet_array *offsets = plane_array(state, OFFSETS);
    const geodet_array *first = plane_array(state, FIRST);
    const geodet_array *second = plane_array(state, SECOND);
    const geodet_polygons polygons = polygons_of(state);
    switch (p->task) {
    case TASK_LABEL:
        return geodet_polygon_label(state->index, points, predicate(p), first, call);
    case TASK_COUNT:
        return geodet_polygon_count(state->index, points, predicate(p), offsets, NULL, call);
    case TASK_PAIRS:
        return geodet_polygon_pairs(state->index, points, predicate(p), offsets, first, second,
                                    call);
    case TASK_MEASURE:
        return geodet_polygon_measure(state->where->context, &polygons, offsets, first, second,
                                      call);
    default:
        return join(state, call);
    }
}

const case_family polygons_family = {polygons_rows, polygons_case_parse, prepare,
                                     run,           plane_release,       NULL};

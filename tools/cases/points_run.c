#include "buffer.h"
#include "points.h"

#include "support/random.h"

#include <stdlib.h>

enum { POINTS, QUERIES, INDEX, DISTANCE, WORKSPACE, OFFSETS, OUTPUT_OFFSETS, STARTS, BUFFERS };

typedef struct points_state {
    points_problem problem;
    const target *where;
    case_buffer buffers[BUFFERS];
    geodet_clouds clouds;
    geodet_point_index *index;
} points_state;

static const geodet_array *array_of(const points_state *state, int buffer) {
    return &state->buffers[buffer].array;
}

/* A ragged batch has every third cloud empty, and the others of falling size. */
static int64_t rows_of(const points_problem *p, int64_t cloud) {
    return !p->ragged       ? p->rows
           : cloud % 3 == 1 ? 0
                            : p->rows / (1 + cloud % 5) + (cloud > 0 && p->rows > 1);
}

/* On the host. Gives the totals of the points, and of the separate queries or the samples. */
static geodet_status make_offsets(points_state *state, geodet_dtype dtype, int64_t *totals) {
    const points_problem *p = &state->problem;
    for (int buffer = OFFSETS; buffer <= STARTS; buffer++)
        TRY(buffer_allocate(
            &state->buffers[buffer],
            (geodet_array){NULL, dtype, GEODET_HOST, 1, {p->clouds + (buffer != STARTS)}}, false));
    for (int64_t cloud = 0;; cloud++) {
        array_set_integer(array_of(state, OFFSETS), cloud, totals[0]);
        array_set_integer(array_of(state, OUTPUT_OFFSETS), cloud, totals[1]);
        if (cloud == p->clouds)
            return GEODET_OK;
        const int64_t rows = rows_of(p, cloud);
        array_set_integer(array_of(state, STARTS), cloud, totals[0] + rows / 2);
        totals[0] += rows;
        totals[1] += p->samples ? rows / p->k : p->queries;
    }
}

static geodet_status make_points(points_state *state, int buffer, int64_t rows, uint64_t seed) {
    const points_problem *p = &state->problem;
    case_buffer *points = &state->buffers[buffer];
    TRY(buffer_allocate(
        points,
        (geodet_array){NULL, p->precision, state->where->device, 2, {rows, p->flat ? 2 : 3}},
        false));
    geodet_array staged;
    TRY(buffer_stage(points, &staged));
    if (*p->scan)
        points_read_scan(&staged, p->scan);
    else
        points_fill(&staged, p->shape, seed);
    return buffer_upload(points, &staged, state->where->stream);
}

static geodet_status prepare(const char *name, const target *where, case_instance *instance) {
    points_state *state = allocate_zeroed(1, sizeof *state);
    *instance = (case_instance){.state = state};
    geodet_call_init(&instance->call, sizeof instance->call);
    instance->call.stream = where->stream;
    state->where = where;
    if (!points_problem_parse(name, &state->problem))
        die("malformed case name: %s", name);
    const points_problem *p = &state->problem;
    const geodet_dtype numbers = p->narrow ? GEODET_INT32 : GEODET_INT64;
    int64_t totals[2] = {0};
    TRY(make_offsets(state, numbers, totals));
    TRY(make_points(state, POINTS, totals[0], random_seed(name)));
    TRY(make_points(state, QUERIES, p->samples ? 0 : totals[1], ~random_seed(name)));
    state->clouds = (geodet_clouds){array_of(state, POINTS), array_of(state, OFFSETS)};

    geodet_array results = {
        NULL, numbers, where->device, p->samples ? 1 : 2, {totals[p->samples || p->queries], p->k}};
    TRY(buffer_allocate(&state->buffers[INDEX], results, false));
    results.dtype = p->precision;
    if (!p->samples)
        TRY(buffer_allocate(&state->buffers[DISTANCE], results, false));
    instance->outputs[0] = array_of(state, INDEX);
    instance->outputs[1] = p->samples ? NULL : array_of(state, DISTANCE);
    for (int buffer = POINTS; buffer <= DISTANCE; buffer++)
        instance->data_bytes += array_bytes(array_of(state, buffer));

    TRY(geodet_point_workspace_bytes(where->context, where->device, p->precision, p->clouds,
                                     totals[0], p->samples ? 0 : totals[1],
                                     &instance->workspace_bytes));
    TRY(buffer_allocate(
        &state->buffers[WORKSPACE],
        (geodet_array){NULL, GEODET_BOOL, where->device, 1, {instance->workspace_bytes}}, false));
    instance->call.workspace = array_of(state, WORKSPACE)->data;
    instance->call.workspace_bytes = instance->workspace_bytes;
    const double start = seconds_now();
    if (p->indexed)
        TRY(geodet_point_index_create(where->context, &state->clouds, &instance->call,
                                      &state->index));
    instance->plan_seconds = seconds_now() - start;
    return GEODET_OK;
}

static geodet_status run(const case_instance *instance) {
    const points_state *state = instance->state;
    const points_problem *p = &state->problem;
    geodet_context *context = state->where->context;
    const geodet_array *index = array_of(state, INDEX);
    if (p->samples)
        return geodet_farthest(context, &state->clouds, array_of(state, OUTPUT_OFFSETS),
                               p->others ? array_of(state, STARTS) : NULL, index, &instance->call);
    geodet_knn_options options;
    geodet_knn_options_init(&options, sizeof options);
    options.include_self = !p->others;
    if (p->radius > 0)
        options.max_distance = (double)p->radius / 1000;
    const geodet_clouds separate = {array_of(state, QUERIES), array_of(state, OUTPUT_OFFSETS)};
    const geodet_clouds *queries = p->queries ? &separate : NULL;
    const geodet_array *distance = array_of(state, DISTANCE);
    if (state->index)
        return geodet_point_index_knn(state->index, queries, index, distance, &options,
                                      &instance->call);
    return geodet_knn(context, &state->clouds, queries, index, distance, &options, &instance->call);
}

static void release(case_instance *instance) {
    points_state *state = instance->state;
    geodet_point_index_destroy(state->index);
    for (int buffer = 0; buffer < BUFFERS; buffer++)
        buffer_free(&state->buffers[buffer]);
    free(state);
    instance->state = NULL;
}

const case_family points_family = {points_rows, points_case_parse, prepare, run, release, NULL};

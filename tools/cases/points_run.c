#include "buffer.h"
#include "points.h"

#include "support/random.h"

#include <math.h>
#include <stdlib.h>

/* PARTS is the offsets that a call writes: of the pairs, or of the voxels. */
enum {
    POINTS,
    QUERIES,
    PARTS,
    INDEX,
    DISTANCE,
    WORKSPACE,
    OFFSETS,
    OUTPUT_OFFSETS,
    STARTS,
    GRID,
    BUFFERS
};
enum { LABELS = INDEX, COUNTS = DISTANCE };

typedef struct points_state {
    points_problem problem;
    const target *where;
    case_buffer buffers[BUFFERS];
    geodet_clouds clouds;
    geodet_clouds queries;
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
        totals[1] += p->task == POINTS_FARTHEST ? rows / p->k : p->queries;
    }
}

static geodet_status make_points(points_state *state, int buffer, int64_t rows, uint64_t seed) {
    const points_problem *p = &state->problem;
    case_buffer *points = &state->buffers[buffer];
    TRY(buffer_allocate(
        points, (geodet_array){NULL, p->precision, state->where->device, 2, {rows, p->dims}},
        false));
    geodet_array staged;
    TRY(buffer_stage(points, &staged));
    if (*p->scan)
        points_read_scan(&staged, p->scan);
    else
        points_fill(&staged, p->shape, seed);
    return buffer_upload(points, &staged, state->where->stream);
}

/* Two rows on the host: the sizes, which differ among the axes, and an origin. */
static geodet_status make_grid(points_state *state) {
    const points_problem *p = &state->problem;
    TRY(buffer_allocate(&state->buffers[GRID],
                        (geodet_array){NULL, GEODET_FLOAT64, GEODET_HOST, 2, {2, p->dims}}, false));
    for (int64_t axis = 0; axis < p->dims; axis++) {
        array_set(array_of(state, GRID), axis, (double)(p->radius * (1 + axis % 2)) / 1000);
        array_set(array_of(state, GRID), p->dims + axis, 0.1 * (double)(axis % 4));
    }
    return GEODET_OK;
}

static geodet_metric metric_of(const points_problem *p) {
    return p->cosine ? GEODET_METRIC_COSINE : GEODET_METRIC_EUCLIDEAN;
}

static double radius_of(const points_problem *p) {
    return p->radius > 0 ? (double)p->radius / 1000 : INFINITY;
}

static const geodet_clouds *queries_of(const points_state *state) {
    return state->problem.queries ? &state->queries : NULL;
}

static geodet_within_options within_options(const points_problem *p) {
    geodet_within_options options;
    geodet_within_options_init(&options, sizeof options);
    options.include_self = !p->others;
    options.metric = metric_of(p);
    if (p->k >= 0)
        options.limit = p->k;
    return options;
}

static geodet_status count_pairs(const points_state *state, int64_t *total,
                                 const geodet_call *call) {
    const geodet_within_options options = within_options(&state->problem);
    return geodet_within_count(state->where->context, &state->clouds, queries_of(state),
                               radius_of(&state->problem), array_of(state, PARTS), total, &options,
                               call);
}

static geodet_status make_workspace(points_state *state, case_instance *instance) {
    const points_problem *p = &state->problem;
    const target *where = state->where;
    const int64_t rows = array_of(state, POINTS)->shape[0];
    int64_t *bytes = &instance->workspace_bytes;
    TRY(p->task == POINTS_VOXELS
            ? geodet_voxels_workspace_bytes(where->context, where->device, p->precision, p->clouds,
                                            rows, p->dims, bytes)
            : geodet_search_workspace_bytes(where->context, where->device, p->precision, p->clouds,
                                            rows, array_of(state, QUERIES)->shape[0], p->dims,
                                            metric_of(p), bytes));
    TRY(buffer_allocate(&state->buffers[WORKSPACE],
                        (geodet_array){NULL, GEODET_BOOL, where->device, 1, {*bytes}}, false));
    instance->call.workspace = array_of(state, WORKSPACE)->data;
    instance->call.workspace_bytes = *bytes;
    return GEODET_OK;
}

/* A list, or a table if `columns` is above 0. */
static geodet_status add_output(case_instance *instance, int buffer, geodet_dtype dtype,
                                int64_t rows, int64_t columns) {
    points_state *state = instance->state;
    int count = 0;
    while (instance->outputs[count])
        count++;
    instance->outputs[count] = array_of(state, buffer);
    return buffer_allocate(
        &state->buffers[buffer],
        (geodet_array){NULL, dtype, state->where->device, columns > 0 ? 2 : 1, {rows, columns}},
        false);
}

/* `rows` is the number of queries, of samples, or of points to label. */
static geodet_status make_outputs(case_instance *instance, geodet_dtype numbers, int64_t rows) {
    points_state *state = instance->state;
    const points_problem *p = &state->problem;
    int64_t total = 0;
    switch (p->task) {
    case POINTS_FARTHEST:
        return add_output(instance, INDEX, numbers, rows, 0);
    case POINTS_VOXELS:
        TRY(make_grid(state));
        TRY(add_output(instance, PARTS, GEODET_INT64, p->clouds + 1, 0));
        TRY(add_output(instance, LABELS, numbers, rows, 0));
        return add_output(instance, COUNTS, numbers, rows, 0);
    case POINTS_WITHIN_COUNT:
        return add_output(instance, PARTS, GEODET_INT64, rows + 1, 0);
    case POINTS_WITHIN:
        TRY(add_output(instance, PARTS, GEODET_INT64, rows + 1, 0));
        instance->prepared_outputs = 1;
        TRY(count_pairs(state, &total, &instance->call));
        TRY(add_output(instance, INDEX, numbers, total, 0));
        return add_output(instance, DISTANCE, p->precision, total, 0);
    default:
        TRY(add_output(instance, INDEX, numbers, rows, p->k));
        return add_output(instance, DISTANCE, p->precision, rows, p->k);
    }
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
    TRY(make_points(state, QUERIES, p->queries ? totals[1] : 0, ~random_seed(name)));
    state->clouds = (geodet_clouds){array_of(state, POINTS), array_of(state, OFFSETS)};
    state->queries = (geodet_clouds){array_of(state, QUERIES), array_of(state, OUTPUT_OFFSETS)};
    TRY(make_workspace(state, instance));
    TRY(make_outputs(instance, numbers, totals[p->task == POINTS_FARTHEST || p->queries]));
    for (int buffer = POINTS; buffer <= DISTANCE; buffer++)
        instance->data_bytes += array_bytes(array_of(state, buffer));

    const double start = seconds_now();
    if (p->indexed)
        TRY(geodet_point_index_create(where->context, &state->clouds, &instance->call,
                                      &state->index));
    instance->plan_seconds = seconds_now() - start;
    return GEODET_OK;
}

static geodet_status find_neighbours(const points_state *state, const geodet_call *call) {
    const points_problem *p = &state->problem;
    geodet_knn_options options;
    geodet_knn_options_init(&options, sizeof options);
    options.include_self = !p->others;
    options.max_distance = radius_of(p);
    options.metric = metric_of(p);
    options.by_row = p->task == POINTS_BALL;
    const geodet_array *index = array_of(state, INDEX);
    const geodet_array *distance = array_of(state, DISTANCE);
    if (state->index)
        return geodet_point_index_knn(state->index, queries_of(state), index, distance, &options,
                                      call);
    return geodet_knn(state->where->context, &state->clouds, queries_of(state), index, distance,
                      &options, call);
}

static geodet_status list_pairs(const points_state *state, const geodet_call *call) {
    const geodet_within_options options = within_options(&state->problem);
    return geodet_within_list(state->where->context, &state->clouds, queries_of(state),
                              radius_of(&state->problem), array_of(state, PARTS),
                              array_of(state, INDEX), array_of(state, DISTANCE), &options, call);
}

static geodet_status label_voxels(const points_state *state, const geodet_call *call) {
    const double *size = array_of(state, GRID)->data;
    const double *origin = state->problem.others ? size + state->problem.dims : NULL;
    return geodet_voxels(state->where->context, &state->clouds, size, origin,
                         array_of(state, LABELS), array_of(state, COUNTS), array_of(state, PARTS),
                         call);
}

static geodet_status run(const case_instance *instance) {
    const points_state *state = instance->state;
    const geodet_call *call = &instance->call;
    switch (state->problem.task) {
    case POINTS_FARTHEST:
        return geodet_farthest(
            state->where->context, &state->clouds, array_of(state, OUTPUT_OFFSETS),
            state->problem.others ? array_of(state, STARTS) : NULL, array_of(state, INDEX), call);
    case POINTS_VOXELS:
        return label_voxels(state, call);
    case POINTS_WITHIN_COUNT:
        return count_pairs(state, NULL, call);
    case POINTS_WITHIN:
        return list_pairs(state, call);
    default:
        return find_neighbours(state, call);
    }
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

#include "team.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

const geodet_dtype all_dtypes[DTYPES] = {GEODET_FLOAT32,  GEODET_FLOAT64, GEODET_FLOAT16,
                                         GEODET_BFLOAT16, GEODET_INT32,   GEODET_INT64};

int32_t test_device(int argc, char **argv) {
    if (argc < 2 || strcmp(argv[1], "cuda") != 0)
        return GEODET_HOST;
    test_require_gpu(0);
    return 0;
}

double test_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

team team_create_empty(int32_t ranks) {
    const team all = {ranks, calloc((size_t)ranks, sizeof(member))};
    EXPECT(all.members);
    for (int32_t rank = 0; rank < ranks; rank++)
        all.members[rank] = (member){.rank = rank, .ranks = ranks};
    return all;
}

team team_create(int32_t ranks, double timeout) {
    const geodet_comm_options options = {sizeof options, timeout};
    const team all = team_create_empty(ranks);
    geodet_comm **comms = calloc((size_t)ranks, sizeof(void *));
    EXPECT(comms);
    EXPECT_OK(geodet_comm_create_threads(ranks, &options, comms));
    for (int32_t rank = 0; rank < ranks; rank++)
        all.members[rank].comm = comms[rank];
    free(comms);
    return all;
}

void team_destroy(team *all) {
    for (int32_t rank = 0; rank < all->ranks; rank++)
        geodet_comm_destroy(all->members[rank].comm);
    free(all->members);
}

typedef struct errand {
    pthread_t thread;
    void (*body)(member *);
    member *self;
} errand;

static void *run_errand(void *argument) {
    const errand *it = argument;
    it->body(it->self);
    return NULL;
}

void team_run(team *all, void (*body)(member *), const void *shared) {
    const int32_t ranks = all->ranks;
    errand *errands = calloc((size_t)ranks, sizeof *errands);
    EXPECT(errands);
    for (int32_t rank = 0; rank < ranks; rank++) {
        all->members[rank].shared = shared;
        errands[rank] = (errand){.body = body, .self = &all->members[rank]};
        EXPECT(pthread_create(&errands[rank].thread, NULL, run_errand, &errands[rank]) == 0);
    }
    for (int32_t rank = 0; rank < ranks; rank++) {
        EXPECT(pthread_join(errands[rank].thread, NULL) == 0);
        all->members[rank].shared = NULL;
    }
    free(errands);
}

void member_note(member *self, geodet_status status) {
    self->status = status;
    (void)snprintf(self->message, sizeof self->message, "%s", status ? geodet_last_error() : "");
}

geodet_comm_info member_info(const member *self) {
    geodet_comm_info info;
    geodet_comm_info_init(&info, sizeof info);
    EXPECT_OK(geodet_comm_describe(self->comm, &info));
    return info;
}

void team_expect_same(const team *all, geodet_status status, const char *words) {
    for (const member *it = all->members; it < all->members + all->ranks; it++)
        if (it->status != status || !strstr(it->message, words) ||
            strcmp(it->message, all->members[0].message) != 0)
            test_fail(__FILE__, __LINE__, "expected %s \"%s\" on all ranks; rank %d has %s \"%s\"",
                      geodet_status_name(status), words, it->rank, geodet_status_name(it->status),
                      it->message);
}

static geodet_tile window_of(const geodet_array *whole, int64_t gap) {
    geodet_tile window = {*whole, whole->shape[1]};
    window.array.shape[1] -= gap;
    if (whole->data)
        window.array.data = (char *)whole->data + gap * geodet_dtype_bytes(whole->dtype);
    return window;
}

matrix matrix_create(geodet_dtype dtype, int32_t device, extent size, int64_t gap, geodet_fill fill,
                     int64_t name, int32_t rank) {
    char text[32];
    (void)snprintf(text, sizeof text, "matrix %lld", (long long)name);
    geodet_array host = test_array(dtype, GEODET_HOST, size.rows, size.columns + gap);
    EXPECT_OK(geodet_array_fill(&host, fill, text, rank));
    const geodet_array whole = test_copy_to(device, &host);
    geodet_array_free(&host);
    return (matrix){whole, window_of(&whole, gap)};
}

static matrix make_input(const scenario *what, int32_t device, int64_t index, int32_t rank) {
    return matrix_create(what->dtype, device, what->sizes[index], what->gap * ((rank + 1) % 3),
                         what->fill, index, rank);
}

static matrix make_output(const hand *it, int32_t device) {
    const scenario *what = it->what;
    return matrix_create(what->dtype, device, what->sizes[it->own < 0 ? 0 : it->own], what->out_gap,
                         GEODET_FILL_SEEDED, -1, it->rank);
}

void hand_open(hand *it, const scenario *what, int32_t rank) {
    *it = (hand){.what = what, .rank = rank, .own = -1, .count = what->count};
    it->context = test_named_context(what->backend ? what->backend : "auto");
    for (int64_t i = 0; i < what->count; i++) {
        it->inputs[i] = make_input(what, what->device, i, rank);
        it->tiles[i] = it->inputs[i].window;
        it->roots[i] = what->roots[i];
        it->own = what->roots[i] == rank ? i : it->own;
    }
    it->output = make_output(it, what->device);
    it->out = what->in_place && it->own >= 0 ? it->tiles[it->own] : it->output.window;
    geodet_tile_options_init(&it->options, sizeof it->options);
    it->options.reduction = what->reduction;
    it->options.mode = what->mode;
    if (what->scratch_bytes)
        it->options.scratch_bytes = what->scratch_bytes;
    geodet_call_init(&it->call, sizeof it->call);
    geodet_report_init(&it->report, sizeof it->report);
    it->call.report = what->checked ? &it->report : NULL;
    EXPECT_OK(geodet_stream_create(what->device, &it->call.stream));
}

void hand_close(hand *it) {
    for (int64_t i = 0; i < it->what->count; i++)
        geodet_array_free(&it->inputs[i].whole);
    geodet_array_free(&it->output.whole);
    geodet_stream_destroy(it->what->device, it->call.stream);
    geodet_context_destroy(it->context);
}

geodet_status hand_reduce(hand *it, geodet_comm *comm) {
    return geodet_multi_root_tile_reduce(it->context, comm, it->tiles, &it->out, it->roots,
                                         it->count, &it->options, &it->call);
}

geodet_status hand_plan(hand *it, geodet_comm *comm, geodet_tile_plan **plan) {
    return geodet_tile_plan_create(it->context, comm, it->tiles, it->roots, it->count, &it->options,
                                   &it->call, plan);
}

static void reduce_serially(const hand *it, int32_t ranks, const geodet_tile *out) {
    matrix *all = calloc((size_t)ranks, sizeof *all);
    geodet_tile *windows = calloc((size_t)ranks, sizeof *windows);
    EXPECT(all && windows);
    for (int32_t rank = 0; rank < ranks; rank++) {
        all[rank] = make_input(it->what, GEODET_HOST, it->own, rank);
        windows[rank] = all[rank].window;
    }
    geodet_context *reference = test_named_context("reference");
    EXPECT_OK(geodet_tile_combine(reference, windows, ranks, out, it->what->reduction, NULL));
    geodet_context_destroy(reference);
    for (int32_t rank = 0; rank < ranks; rank++)
        geodet_array_free(&all[rank].whole);
    free(all);
    free(windows);
}

void hand_expect(const hand *it, int32_t ranks) {
    const scenario *what = it->what;
    EXPECT_OK(geodet_stream_synchronize(what->device, it->call.stream));
    for (int64_t i = 0; i <= what->count; i++) {
        const bool is_input = i < what->count;
        matrix expected =
            is_input ? make_input(what, GEODET_HOST, i, it->rank) : make_output(it, GEODET_HOST);
        if (ranks > 0 && it->own >= 0 && i == (what->in_place ? it->own : what->count))
            reduce_serially(it, ranks, &expected.window);
        if (test_array_bytes(&expected.whole) > 0 &&
            !test_same_bits(&expected.whole, is_input ? &it->inputs[i].whole : &it->output.whole))
            test_fail(__FILE__, __LINE__,
                      "rank %d of %d: matrix %d of %d is wrong (%s, reduction %d)", it->rank, ranks,
                      (int)i, (int)what->count, geodet_dtype_name(what->dtype),
                      (int)what->reduction);
        geodet_array_free(&expected.whole);
    }
}

/* The workspace is exactly as large as the plan says, and not aligned. */
static void run_planned(hand *it, geodet_comm *comm) {
    geodet_tile_plan *plan = NULL;
    EXPECT_OK(hand_plan(it, comm, &plan));
    EXPECT_OK(geodet_tile_plan_workspace_bytes(plan, &it->call.workspace_bytes));
    EXPECT_AT_MOST((double)it->call.workspace_bytes, fmax((double)it->options.scratch_bytes, 4096));
    geodet_array memory =
        test_array(GEODET_BOOL, it->what->device, 1, it->call.workspace_bytes + 1);
    it->call.workspace = (char *)memory.data + 1;
    EXPECT_OK(geodet_tile_plan_run(plan, it->tiles, &it->out, &it->call));
    EXPECT_OK(geodet_stream_synchronize(it->what->device, it->call.stream));
    geodet_array_free(&memory);
    geodet_tile_plan_destroy(plan);
}

static void play(member *self) {
    const scenario *what = self->shared;
    hand it;
    hand_open(&it, what, self->rank);
    if (what->planned)
        run_planned(&it, self->comm);
    else if (!what->one_by_one)
        EXPECT_OK(hand_reduce(&it, self->comm));
    for (int64_t i = 0; what->one_by_one && i < what->count; i++)
        EXPECT_OK(geodet_tile_reduce(it.context, self->comm, &it.tiles[i],
                                     i == it.own ? &it.out : NULL, it.roots[i], &it.options,
                                     &it.call));
    hand_expect(&it, self->ranks);
    if (what->checked && it.own >= 0 && !what->one_by_one)
        EXPECT(it.report.elements == what->sizes[it.own].rows * what->sizes[it.own].columns);
    hand_close(&it);
}

void team_expect_right(team *all, const scenario *what) {
    team_run(all, play, what);
}

/* A thread prepares a few cases, runs them in turn for a while, and then takes others. A case's
 * first run is checked against the reference, and every later one must give the same bits. The
 * reference would take minutes for a large case, so there the runs must only agree. */
#include "contention.h"

#include "support/random.h"

#include "cases/buffer.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { CASES_AT_ONCE = 5 };

typedef struct contest {
    const case_list *list;
    const target *where;
    double deadline;
    atomic_size_t draws;
    atomic_bool failed;
    pthread_mutex_t lock; /* of the results */
    diff_result *results;
} contest;

typedef struct output_copies {
    geodet_array poison; /* on the device */
    geodet_array first;  /* these two on the host */
    geodet_array latest;
} output_copies;

typedef struct live_case {
    const test_case *entry; /* null if the slot is empty */
    case_instance instance;
    int outputs;
    output_copies copies[MOST_CASE_OUTPUTS];
    diff_result found;
} live_case;

static bool is_over(const contest *shared) {
    return shared->failed || seconds_now() > shared->deadline;
}

static bool starts_family(const case_list *list, size_t index) {
    for (size_t earlier = index; earlier-- > 0;)
        if (list->cases[earlier].family == list->cases[index].family)
            return false;
    return true;
}

static size_t random_index(uint64_t *seed, size_t count) {
    return (size_t)((random_uniform(seed) + 1) / 2 * (double)count);
}

/* The families take turns, and so do the sizes within each, however few cases they have. */
static const test_case *draw_case(contest *shared) {
    const case_list *list = shared->list;
    const size_t draw = shared->draws++;
    size_t *matches = allocate_zeroed(list->count, sizeof *matches);
    size_t families = 1;
    for (size_t i = 1; i < list->count; i++)
        if (starts_family(list, i))
            matches[families++] = i;
    const case_family *family = list->cases[matches[draw % families]].family;
    size_t count = 0;
    for (size_t turn = draw / families; count == 0; turn++)
        for (size_t i = 0; i < list->count; i++)
            if (list->cases[i].family == family && list->cases[i].size == turn % (CASE_LARGE + 1))
                matches[count++] = i;
    uint64_t seed = draw;
    const test_case *drawn = &list->cases[matches[random_index(&seed, count)]];
    free(matches);
    return drawn;
}

static geodet_status allocate_like(const geodet_array *output, int32_t device, geodet_array *made) {
    *made = *output;
    made->data = NULL;
    made->device = device;
    return geodet_array_allocate(made);
}

static geodet_status make_copies(const geodet_array *output, void *stream, output_copies *copies) {
    TRY(allocate_like(output, output->device, &copies->poison));
    TRY(allocate_like(output, GEODET_HOST, &copies->first));
    TRY(allocate_like(output, GEODET_HOST, &copies->latest));
    if (copies->latest.data)
        memset(copies->latest.data, 0xf5, (size_t)array_bytes(output));
    TRY(geodet_array_copy(&copies->latest, &copies->poison, stream));
    return geodet_array_copy(output, &copies->first, stream);
}

static geodet_status poison_outputs(const live_case *live) {
    for (int i = live->instance.prepared_outputs; i < live->outputs; i++)
        TRY(geodet_array_copy(&live->copies[i].poison, live->instance.outputs[i],
                              live->instance.call.stream));
    return GEODET_OK;
}

static geodet_status run_first(live_case *live, const target *where) {
    case_instance *instance = &live->instance;
    TRY(live->entry->family->prepare(live->entry->name, where, instance));
    instance->call.report = live->entry->size == CASE_LARGE ? NULL : &live->found.report;
    TRY(live->entry->family->run(instance));
    instance->call.report = NULL;
    while (live->outputs < MOST_CASE_OUTPUTS && instance->outputs[live->outputs]) {
        const int next = live->outputs++;
        TRY(make_copies(instance->outputs[next], where->stream, &live->copies[next]));
    }
    return GEODET_OK;
}

static geodet_status compare_with_first(live_case *live) {
    for (int i = 0; i < live->outputs; i++) {
        const output_copies *copies = &live->copies[i];
        TRY(geodet_array_copy(live->instance.outputs[i], &copies->latest,
                              live->instance.call.stream));
        const size_t bytes = (size_t)array_bytes(&copies->first);
        if (bytes == 0 || !memcmp(copies->first.data, copies->latest.data, bytes))
            continue;
        geodet_comparison comparison;
        geodet_comparison_init(&comparison, sizeof comparison);
        comparison.expected = &copies->first;
        comparison.first_run = &copies->latest;
        live->found.verdict = geodet_verdict_name(GEODET_VERDICT_UNSTABLE);
        TRY(geodet_compare(&comparison, &live->found.report));
        return GEODET_ERROR_MISMATCH;
    }
    return GEODET_OK;
}

/* False if the case cannot go on. */
static bool note(contest *shared, live_case *live, geodet_status status) {
    diff_settle(&live->found, status);
    /* The other threads' cases may have taken the memory. */
    if (status == GEODET_ERROR_MEMORY)
        live->found.outcome = DIFF_SKIPPED;
    if (live->found.outcome == DIFF_FAILED)
        shared->failed = true;
    return status == GEODET_OK;
}

static void retire(contest *shared, live_case *live) {
    pthread_mutex_lock(&shared->lock);
    diff_result *result = &shared->results[live->entry - shared->list->cases];
    const int64_t runs = result->runs + live->found.runs;
    if (result->runs == 0 || result->outcome == DIFF_SKIPPED || live->found.outcome == DIFF_FAILED)
        *result = live->found;
    result->runs = runs;
    pthread_mutex_unlock(&shared->lock);
    for (output_copies *copies = live->copies; copies < live->copies + live->outputs; copies++) {
        geodet_array_free(&copies->poison);
        geodet_array_free(&copies->first);
        geodet_array_free(&copies->latest);
    }
    live->entry->family->release(&live->instance);
    live->entry = NULL;
}

static void admit(contest *shared, const target *where, live_case *live) {
    *live = (live_case){.entry = draw_case(shared)};
    pthread_mutex_lock(&shared->lock);
    live->found = shared->results[live->entry - shared->list->cases];
    pthread_mutex_unlock(&shared->lock);
    live->found.runs = 1;
    live->found.verdict = NULL;
    geodet_report_init(&live->found.report, sizeof live->found.report);
    if (!note(shared, live, run_first(live, where)))
        retire(shared, live);
}

/* Copies wait for the stream, so they come before and after all of the calls. */
static void run_each_once(contest *shared, live_case *cases) {
    live_case *const end = cases + CASES_AT_ONCE;
    for (live_case *live = cases; live < end; live++)
        if (live->entry && !note(shared, live, poison_outputs(live)))
            retire(shared, live);
    for (live_case *live = cases; live < end; live++) {
        live->found.runs += live->entry != NULL;
        if (live->entry && !note(shared, live, live->entry->family->run(&live->instance)))
            retire(shared, live);
    }
    for (live_case *live = cases; live < end; live++)
        if (live->entry && !note(shared, live, compare_with_first(live)))
            retire(shared, live);
}

static void *run_thread(void *argument) {
    contest *shared = argument;
    target own = *shared->where;
    require_ok(geodet_stream_create(own.device, &own.stream));
    do {
        live_case cases[CASES_AT_ONCE] = {0};
        const double start = seconds_now();
        for (int i = 0; i < CASES_AT_ONCE && (i == 0 || !is_over(shared)); i++)
            admit(shared, &own, &cases[i]);
        /* Most of the time must go to the calls, or the device would seldom be contended. */
        const double until = seconds_now() + 3 * (seconds_now() - start);
        do
            run_each_once(shared, cases);
        while (seconds_now() < until && !is_over(shared));
        for (int i = 0; i < CASES_AT_ONCE; i++)
            if (cases[i].entry)
                retire(shared, &cases[i]);
    } while (!is_over(shared));
    geodet_stream_destroy(own.device, own.stream);
    return NULL;
}

void contend(const case_list *list, const target *where, contention_settings settings,
             diff_result *results) {
    contest shared = {.list = list,
                      .where = where,
                      .deadline = seconds_now() + (double)settings.seconds,
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .results = results};
    pthread_t *threads = allocate_zeroed((size_t)settings.streams, sizeof *threads);
    for (int64_t i = 0; i < settings.streams; i++)
        if (pthread_create(&threads[i], NULL, run_thread, &shared) != 0)
            die("cannot start %d threads", (int)settings.streams);
    for (int64_t i = 0; i < settings.streams; i++)
        pthread_join(threads[i], NULL);
    free(threads);
}

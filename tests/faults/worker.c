#include "suite.h"

#include "cases/buffer.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { POISON = 0xa5 };

struct call_observer observer;

/* What the hooks need to know of this thread. */
static _Thread_local struct {
    worker *self;
    exercise *running;
    bool in_run;
    const case_instance *releasing;
    const void *collective_plan;
    geodet_call call;
} thread;

/* Poisons the outputs, or else hashes them. */
static uint64_t visit_outputs(const case_instance *instance, bool poisons) {
    uint64_t hash = 0;
    for (int i = poisons ? instance->prepared_outputs : 0;
         i < MOST_CASE_OUTPUTS && instance->outputs[i]; i++) {
        const geodet_array *output = instance->outputs[i];
        const size_t bytes = (size_t)array_bytes(output);
        uint64_t *words = allocate_zeroed(bytes / 8 + 1, 8);
        geodet_array host = *output;
        host.data = memset(words, POISON, bytes);
        host.device = GEODET_HOST;
        EXPECT_OK(geodet_array_copy(poisons ? &host : output, poisons ? output : &host,
                                    instance->call.stream));
        for (size_t word = 0; word <= bytes / 8; word++) {
            hash = (hash ^ words[word]) * 0x9E3779B97F4A7C15U;
            hash ^= hash >> 32;
        }
        free(words);
    }
    return hash;
}

static bool is_observed(const library_call *call) {
    return !thread.running || (!thread.running->entry.family->check_rank ||
                               strstr(call->name, "_comm_") || argument_named(call, "comm") ||
                               (argument_named(call, "plan") == call->arguments->value &&
                                *(const void **)call->arguments->value == thread.collective_plan));
}

void before_call(const library_call *call) {
    /* A case destroys its plan before it frees its first array. */
    if (thread.releasing && strcmp(call->name, "geodet_array_free") == 0) {
        thread.self->found = visit_outputs(thread.releasing, false);
        thread.releasing = NULL;
    }
    if (!is_observed(call))
        return;
    exercise *running = thread.running;
    if (thread.in_run && !running->creates_in_run && strstr(call->name, "_create"))
        running->creates_in_run = true; /* first in the survey, before there are threads */
    /* With no workspace, the library allocates one. */
    const geodet_call **given = argument_named(call, "call");
    if (given && *given) {
        thread.call = **given;
        thread.call.workspace = NULL;
        thread.call.workspace_bytes = 0;
        *given = &thread.call;
    }
    if (thread.in_run && running->kind == EXERCISE_CALL && !running->creates_in_run &&
        !argument_named(call, "context")) {
        const void **plan = call->arguments->value;
        const void *first = NULL;
        if (!atomic_compare_exchange_strong(&running->shared, &first, *plan))
            *plan = first;
    }
    if (observer.before)
        observer.before(call);
}

geodet_status after_call(const library_call *call, geodet_status status) {
    if (is_observed(call) && observer.after)
        observer.after(call);
    if (status == GEODET_OK && argument_named(call, "comm") && argument_named(call, "plan"))
        thread.collective_plan = **(void ***)argument_named(call, "plan");
    return status;
}

static geodet_status run_case(const case_instance *instance, bool poisons) {
    if (poisons)
        (void)visit_outputs(instance, true);
    thread.in_run = true;
    const geodet_status status = thread.running->entry.family->run(instance);
    thread.in_run = false;
    return status;
}

/* Such a case compares two runs with the reference itself. */
static geodet_status run_across_ranks(rank_site *site) {
    const test_case *entry = &thread.running->entry;
    geodet_comm_info comm = site_comm_info(site);
    site->rank = comm.rank;
    site->ranks = comm.ranks;
    rank_finding found = {0};
    geodet_report_init(&found.report, sizeof found.report);
    thread.collective_plan = NULL;
    TRY(entry->family->check_rank(entry->name, site, &found));
    /* The survey, on one rank, also meets the cases of the fast mode. */
    EXPECT(!found.inapplicable || site->ranks == 1);
    EXPECT(found.report.verdict == GEODET_VERDICT_PASS);
    return GEODET_OK;
}

static geodet_status exchange_nothing(void *user, const geodet_exchange *exchange, char *reason,
                                      size_t reason_bytes) {
    (void)user;
    (void)reason;
    (void)reason_bytes;
    EXPECT(exchange->send_count == 0 && exchange->receive_count == 0);
    return GEODET_OK;
}

static geodet_status run_alone(rank_site *site) {
    const geodet_transport transport = {sizeof transport, .ranks = 1, .device = site->where.device,
                                        .exchange = exchange_nothing};
    geodet_comm *const all = site->comm;
    geodet_comm *alone = NULL;
    TRY(thread.running->own_transport ? geodet_comm_create(&transport, NULL, &alone)
                                      : geodet_comm_create_threads(1, NULL, &alone));
    site->comm = alone;
    const geodet_status status = run_across_ranks(site);
    site->comm = all;
    geodet_comm_destroy(alone);
    return status;
}

static geodet_status run_cycle(worker *self, bool poisons) {
    const test_case *entry = &thread.running->entry;
    target where = self->site.where;
    const geodet_context_options options = {sizeof options, where.name,
                                            self->tests->options.check_every};
    TRY(geodet_context_create(&options, &where.context));
    case_instance instance;
    geodet_status status = entry->family->prepare(entry->name, &where, &instance);
    if (status == GEODET_OK)
        status = run_case(&instance, poisons);
    geodet_context_destroy(where.context);
    thread.releasing = status == GEODET_OK && poisons ? &instance : NULL;
    entry->family->release(&instance);
    EXPECT(!thread.releasing);
    return status;
}

static geodet_status run_exercise(worker *self, int number, bool hashes) {
    exercise *chosen = &self->tests->exercises[number];
    geodet_status status = GEODET_OK;
    thread.self = self;
    thread.running = chosen;
    self->found = 0;
    if (chosen->kind == EXERCISE_CALL)
        status = run_case(&self->instances[number], hashes);
    else if (chosen->kind == EXERCISE_COLLECTIVE)
        status = run_across_ranks(&self->site);
    else
        status =
            chosen->entry.family->check_rank ? run_alone(&self->site) : run_cycle(self, hashes);
    thread.running = NULL;
    if (hashes && status == GEODET_OK && chosen->kind == EXERCISE_CALL)
        self->found = visit_outputs(&self->instances[number], false);
    return status;
}

static void expect_ok(geodet_status status, const exercise *chosen) {
    if (status != GEODET_OK)
        test_fail(__FILE__, __LINE__, "%s: %s", chosen->entry.name, geodet_last_error());
}

void worker_learn(worker *self, int number) {
    const exercise *chosen = &self->tests->exercises[number];
    const test_case *entry = &chosen->entry;
    if (chosen->kind == EXERCISE_CALL)
        expect_ok(entry->family->prepare(entry->name, &self->site.where, &self->instances[number]),
                  chosen);
    expect_ok(run_exercise(self, number, true), chosen);
    self->right[number] = self->found;
}

geodet_status worker_run(worker *self, int number) {
    return run_exercise(self, number, false);
}

geodet_status worker_try(worker *self, int number) {
    TRY(run_exercise(self, number, true));
    if (self->found != self->right[number])
        test_fail(__FILE__, __LINE__, "%s: the result has changed",
                  self->tests->exercises[number].entry.name);
    return GEODET_OK;
}

void worker_verify(worker *self, int number) {
    expect_ok(worker_try(self, number), &self->tests->exercises[number]);
}

worker *worker_create(suite *tests) {
    worker *self = allocate_zeroed(1, sizeof *self);
    self->tests = tests;
    self->site.where = tests->where;
    self->site.reference = tests->reference;
    EXPECT_OK(geodet_stream_create(tests->where.device, &self->site.where.stream));
    self->instances = allocate_zeroed((size_t)tests->count, sizeof *self->instances);
    self->right = allocate_zeroed((size_t)tests->count, sizeof *self->right);
    return self;
}

worker *learned_worker(suite *tests, exercise_kind last) {
    worker *self = worker_create(tests);
    for (int number = 0; number < tests->count; number++)
        if (tests->exercises[number].kind <= last)
            worker_learn(self, number);
    return self;
}

void worker_destroy(worker *self) {
    for (int number = 0; number < self->tests->count; number++)
        if (self->instances[number].state)
            self->tests->exercises[number].entry.family->release(&self->instances[number]);
    rank_site *site = &self->site;
    arena *arenas[] = {&site->input, &site->mask, &site->output, &site->workspace};
    for (size_t i = 0; i < COUNT_OF(arenas); i++)
        arena_free(arenas[i]);
    geodet_stream_destroy(site->where.device, site->where.stream);
    free(self->instances);
    free(self->right);
    free(self);
}

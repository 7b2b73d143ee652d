/* Usage: FAULT BACKEND host|gpu CHECK_EVERY COST. For every exercise and every N, the Nth event of
 * that kind fails. The call must return an error and leak nothing, no other rank may be left
 * waiting or be given a wrong result, and a later call must give the right bits. */
#include "fault.h"
#include "suite.h"
#include "team.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RANKS = 3, MOST_EVENTS = 4096, PATIENCE = 20 };

typedef struct trial {
    const fault *kind;
    worker *workers[RANKS];
    team all;
    int number;      /* of the exercise */
    int32_t victim;  /* the rank whose event fails */
    int64_t ordinal; /* of that event */
    int64_t events;
    bool exempt[MOST_EVENTS + 1];
} trial;

static trial current;

/* Events are counted only inside the library's calls, from 1. */
static _Thread_local struct {
    bool counts;
    bool counted[MOST_FUNCTIONS];
    bool has_plan;
    int64_t events;
    int64_t doomed; /* 0 fails none */
} thread;

static const exercise *chosen(void) {
    return &current.workers[0]->tests->exercises[current.number];
}

/* Destroying cannot report a failure. A repeated call has had its turn, and a call on a new plan
 * has its own exercise. */
static bool is_counted(const library_call *call) {
    return thread.counts && !strstr(call->name, "_destroy") && !strstr(call->name, "_free") &&
           !thread.counted[call->function] && (!thread.has_plan || strstr(call->name, "_create"));
}

static void start_counting(const library_call *call) {
    if (is_counted(call))
        current.kind->arm(thread.doomed > thread.events ? thread.doomed - thread.events : 0);
}

static void stop_counting(const library_call *call) {
    if (!is_counted(call))
        return;
    const int64_t events = current.kind->events();
    EXPECT(thread.events + events <= MOST_EVENTS);
    for (int64_t i = 1; !thread.doomed && i <= events; i++)
        current.exempt[thread.events + i] = current.kind->is_exempt && current.kind->is_exempt(i);
    thread.events += events;
    thread.counted[call->function] = true;
    thread.has_plan |= chosen()->kind == EXERCISE_CYCLE && !chosen()->entry.family->check_rank &&
                       library_functions[call->function].is_operation &&
                       strstr(call->name, "_create");
    current.kind->arm(0);
}

static geodet_status run_counted(const member *self, int64_t doomed) {
    memset(&thread, 0, sizeof thread);
    thread.counts = self->rank == current.victim;
    thread.doomed = doomed;
    const geodet_status status = worker_try(current.workers[self->rank], current.number);
    thread.counts = false;
    return status;
}

#define DEMAND(condition, detail)                                                                  \
    ((condition) ? (void)0                                                                         \
                 : test_fail(__FILE__, __LINE__, "%s, with %s %" PRId64 " of rank %d: %s (%s)",    \
                             chosen()->entry.name, current.kind->name, current.ordinal,            \
                             current.victim, #condition, (detail)))

static bool is_collective(void) {
    return chosen()->kind == EXERCISE_COLLECTIVE;
}

static void on_ranks(void (*body)(member *)) {
    if (is_collective())
        team_run(&current.all, body, NULL);
    else
        body(&current.all.members[0]);
}

/* Threads' own transport allocates, and one on the GPU makes CUDA calls. */
static void connect_ranks(void) {
    for (int rank = 0; rank < RANKS; rank++)
        geodet_comm_destroy(current.all.members[rank].comm);
    geodet_comm *comms[RANKS];
    if (current.kind == &allocation_fault)
        EXPECT_OK(geodet_comm_create_threads(
            RANKS, &(geodet_comm_options){sizeof(geodet_comm_options), PATIENCE}, comms));
    else
        faulty_comms_create(RANKS, current.workers[0]->site.where.device, PATIENCE, comms);
    for (int rank = 0; rank < RANKS; rank++)
        current.workers[rank]->site.comm = current.all.members[rank].comm = comms[rank];
}

/* A communicator's first call allocates more than the later ones. */
static void on_new_comms(void (*body)(member *)) {
    if (is_collective())
        connect_ranks();
    on_ranks(body);
}

static void learn(member *self) {
    worker_learn(current.workers[self->rank], current.number);
}

static void verify(member *self) {
    worker_verify(current.workers[self->rank], current.number);
}

static void survey(member *self) {
    EXPECT_OK(run_counted(self, 0));
    if (self->rank == current.victim)
        current.events = thread.events;
}

static void suffer(member *self) {
    member_note(self, run_counted(self, current.ordinal));
    if (self->rank == current.victim) {
        DEMAND(self->status == current.kind->statuses[0] ||
                   self->status == current.kind->statuses[1],
               self->message);
        DEMAND(strncmp(self->message, "geodet_", strlen("geodet_")) == 0, self->message);
    } else {
        DEMAND(self->status != GEODET_ERROR_TIMEOUT && self->status != GEODET_ERROR_MISMATCH,
               self->message);
    }
}

/* The stand-in's memory, streams and cuFFT plans are blocks of the heap too. */
static void fail_and_recover(void) {
    const int64_t blocks = heap_blocks();
    on_new_comms(suffer);
    bool aborted = false;
    for (int rank = 0; rank < RANKS; rank++)
        aborted |= member_info(&current.all.members[rank]).aborted;
    if (aborted)
        connect_ranks();
    /* A long exercise is verified less often, since the next trial repeats this one's calls. FFTW
     * keeps notes of its latest plan, which a whole run restores. */
    if (current.events <= 16 || current.ordinal % 16 == 0 || heap_blocks() != blocks)
        on_ranks(verify);
    DEMAND(heap_blocks() == blocks, heap_blocks() > blocks ? "a leak" : "too much was freed");
}

static int64_t fail_each_event(void) {
    int64_t failures = 0;
    on_ranks(learn);
    for (current.victim = 0; current.victim < (is_collective() ? RANKS : 1); current.victim++) {
        on_new_comms(survey);
        for (current.ordinal = 1; current.ordinal <= current.events; current.ordinal++)
            if (!current.exempt[current.ordinal]) {
                fail_and_recover();
                failures++;
            }
        on_ranks(verify);
    }
    return failures;
}

static const fault *find_fault(const char *name) {
    const fault *const kinds[] = {&allocation_fault, &cuda_fault, &transport_fault};
    for (size_t i = 0; i < sizeof kinds / sizeof(void *); i++)
        if (strcmp(name, kinds[i]->name) == 0)
            return kinds[i];
    test_fail(__FILE__, __LINE__, "no fault is called %s", name);
}

int main(int argc, char **argv) {
    EXPECT(argc == 6);
    current.kind = find_fault(argv[1]);
    const int32_t device = strcmp(argv[3], "gpu") == 0 ? 0 : GEODET_HOST;
    suite *tests = suite_create(
        (suite_options){argv[2], device, strtoll(argv[4], NULL, 10), strtod(argv[5], NULL)});
    observer = (struct call_observer){start_counting, stop_counting};
    for (int rank = 0; rank < RANKS; rank++)
        current.workers[rank] = worker_create(tests);
    current.all = team_create_empty(RANKS);
    connect_ranks();
    int64_t failures = 0;
    for (current.number = 0; current.number < tests->count; current.number++)
        failures += fail_each_event();
    printf("survived %" PRId64 " failures\n", failures);
    EXPECT(failures > 0);
    team_destroy(&current.all);
    for (int rank = 0; rank < RANKS; rank++)
        worker_destroy(current.workers[rank]);
    suite_destroy(tests);
    return 0;
}

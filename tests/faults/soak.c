/* Usage: CALLS [HOST_BACKEND]. So many calls of every family, from 4 threads that share a context,
 * plans and indexes, keep their results and leave memory flat. The default back end is cuda. */
#include "memory_use.h"
#include "team.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 4 };

typedef struct soak_state {
    worker *workers[THREADS];
    int64_t calls; /* of each thread */
    pthread_barrier_t *barrier;
} soak_state;

/* The threads are at different exercises, except that they meet for the collective ones. */
static int choose(const suite *tests, int64_t call, int32_t rank) {
    const exercise *exercises = tests->exercises;
    const int exercise_count = tests->count;
    int number = (int)(call % exercise_count);
    if (exercises[number].kind == EXERCISE_COLLECTIVE)
        return number;
    const int64_t lap = call / exercise_count + 1;
    for (int64_t skipped = 0; skipped < rank * lap % exercise_count;) {
        number = (number + 1) % exercise_count;
        skipped += exercises[number].kind != EXERCISE_COLLECTIVE;
    }
    return number;
}

static void work(const member *self, worker *own, int64_t calls) {
    for (int64_t call = 0; call < calls; call++) {
        const int number = choose(own->tests, call, self->rank);
        /* Verifying waits for the stream, so most calls go behind others that still run. */
        if ((call + self->rank) % 3 == 0)
            worker_verify(own, number);
        else
            EXPECT_OK(worker_run(own, number));
    }
}

static void meet(const soak_state *state) {
    const int result = pthread_barrier_wait(state->barrier);
    EXPECT(result == 0 || result == PTHREAD_BARRIER_SERIAL_THREAD);
}

/* Memory is read while the threads wait: once one ends, its OpenMP helpers free theirs in their own
 * time. */
static void soak(member *self) {
    const soak_state *state = self->shared;
    worker *own = state->workers[self->rank];
    for (int number = 0; number < own->tests->count; number++)
        worker_learn(own, number);
    work(self, own, state->calls / 10); /* the driver's queues grow to their working size */
    meet(state);
    const memory_use before = self->rank == 0 ? memory_use_now() : (memory_use){0};
    meet(state);
    const double start = test_seconds();
    work(self, own, state->calls);
    meet(state);
    if (self->rank == 0) {
        const double seconds = test_seconds() - start;
        expect_flat_memory(&before);
        printf("%" PRId64 " calls took %.1f s\n", THREADS * state->calls, seconds);
    }
    meet(state);
}

int main(int argc, char **argv) {
    EXPECT(argc == 2 || argc == 3);
    const int64_t calls = strtoll(argv[1], NULL, 10) / THREADS;
    /* On the host, large enough that the back ends start threads of their own. */
    suite *tests =
        argc == 3 ? suite_create((suite_options){argv[2], GEODET_HOST, 0, 1e-4}) : gpu_suite();
    EXPECT(calls >= tests->count);
    team all = team_create(THREADS, 120);
    pthread_barrier_t barrier;
    EXPECT(pthread_barrier_init(&barrier, NULL, THREADS) == 0);
    soak_state state = {.calls = calls, .barrier = &barrier};
    for (int rank = 0; rank < THREADS; rank++) {
        state.workers[rank] = worker_create(tests);
        state.workers[rank]->site.comm = all.members[rank].comm;
    }
    team_run(&all, soak, &state);

    EXPECT(pthread_barrier_destroy(&barrier) == 0);
    for (int rank = 0; rank < THREADS; rank++)
        worker_destroy(state.workers[rank]);
    team_destroy(&all);
    suite_destroy(tests);
    return 0;
}

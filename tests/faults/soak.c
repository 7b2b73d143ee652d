/* Usage: CALLS [HOST_BACKEND]. So many calls of every family, from 4 threads that share a context,
 * plans and indexes, keep their results and leave memory flat. The default back end is cuda. */
#include "exercises.h"
#include "gauge.h"
#include "team.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 4 };

typedef struct shift {
    actor *actors[THREADS];
    int64_t calls; /* of each thread */
    pthread_barrier_t *meeting;
} shift;

/* The threads are at different exercises, except that they meet for the collective ones. */
static int choose(int64_t call, int32_t rank) {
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

static void work(const member *self, actor *own, int64_t calls) {
    for (int64_t call = 0; call < calls; call++) {
        const int number = choose(call, self->rank);
        /* Verifying waits for the stream, so most calls go behind others that still run. */
        if ((call + self->rank) % 3 == 0)
            actor_verify(own, number);
        else
            EXPECT_OK(actor_run(own, number));
    }
}

static void meet(const shift *it) {
    const int result = pthread_barrier_wait(it->meeting);
    EXPECT(result == 0 || result == PTHREAD_BARRIER_SERIAL_THREAD);
}

/* Memory is read while the threads wait: once one ends, its OpenMP helpers free theirs in their own
 * time. */
static void soak(member *self) {
    const shift *it = self->shared;
    actor *own = it->actors[self->rank];
    for (int number = 0; number < exercise_count; number++)
        actor_learn(own, number);
    work(self, own, it->calls / 10); /* the driver's queues grow to their working size */
    meet(it);
    const gauge before = self->rank == 0 ? gauge_read() : (gauge){0};
    meet(it);
    const double start = test_seconds();
    work(self, own, it->calls);
    meet(it);
    if (self->rank == 0) {
        const double seconds = test_seconds() - start;
        gauge_expect_flat(&before);
        printf("%" PRId64 " calls took %.1f s\n", THREADS * it->calls, seconds);
    }
    meet(it);
}

int main(int argc, char **argv) {
    EXPECT(argc == 2 || argc == 3);
    const int64_t calls = strtoll(argv[1], NULL, 10) / THREADS;
    EXPECT(calls >= exercise_count);
    /* On the host, large enough that the back ends start threads of their own. */
    stock *inputs =
        argc == 3 ? stock_create((stock_order){argv[2], GEODET_HOST, 0, 4, 2100}) : gauge_stock();
    team all = team_create(THREADS, 120);
    pthread_barrier_t meeting;
    EXPECT(pthread_barrier_init(&meeting, NULL, THREADS) == 0);
    shift it = {.calls = calls, .meeting = &meeting};
    for (int rank = 0; rank < THREADS; rank++) {
        it.actors[rank] = actor_create(inputs);
        it.actors[rank]->comm = all.members[rank].comm;
    }
    team_run(&all, soak, &it);

    EXPECT(pthread_barrier_destroy(&meeting) == 0);
    for (int rank = 0; rank < THREADS; rank++)
        actor_destroy(it.actors[rank]);
    team_destroy(&all);
    stock_destroy(inputs);
    return 0;
}

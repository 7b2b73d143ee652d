/* A plan outlives the thread that made it, and runs from two others at once on two streams. */
#include "workload.h"

#include <pthread.h>

typedef struct runner {
    const geodet_sht *plan;
    workload work;
    geodet_array expected;
} runner;

enum { ROUNDS = 20 };

static pthread_barrier_t together;

static void *make_plan(void *unused) {
    (void)unused;
    return workload_plan("cuda", 0);
}

static void *destroy_plan(void *plan) {
    geodet_sht_destroy(plan);
    return NULL;
}

static void *on_new_thread(void *(*body)(void *), void *argument) {
    pthread_t thread;
    void *result = NULL;
    EXPECT(pthread_create(&thread, NULL, body, argument) == 0);
    EXPECT(pthread_join(thread, &result) == 0);
    return result;
}

static void *run_repeatedly(void *argument) {
    runner *self = argument;
    for (int round = 0; round < ROUNDS; round++) {
        geodet_array_free(&self->work.coefficients);
        self->work.coefficients = test_random_array(GEODET_COMPLEX128, 0, self->expected.shape[0],
                                                    self->expected.shape[1], (uint64_t)round);
        pthread_barrier_wait(&together);
        EXPECT_OK(workload_analyse(self->plan, &self->work));
        geodet_array result = workload_result(&self->work);
        EXPECT(test_same_bits(&result, &self->expected));
        geodet_array_free(&result);
    }
    return NULL;
}

static runner make_runner(const geodet_sht *plan, int64_t batch) {
    runner made = {.plan = plan, .work = workload_create(plan, 0, batch, (uint64_t)batch)};
    geodet_report report;
    geodet_report_init(&report, sizeof report);
    made.work.call.report = &report; /* so the expected bits meet the contract */
    EXPECT_OK(workload_analyse(plan, &made.work));
    made.work.call.report = NULL;
    made.expected = workload_result(&made.work);
    return made;
}

int main(void) {
    test_require_gpu(0);
    geodet_sht *plan = on_new_thread(make_plan, NULL);
    runner runners[2] = {make_runner(plan, 1), make_runner(plan, 5)};
    pthread_t threads[2];
    EXPECT(pthread_barrier_init(&together, NULL, 2) == 0);
    for (int i = 0; i < 2; i++)
        EXPECT(pthread_create(&threads[i], NULL, run_repeatedly, &runners[i]) == 0);
    for (int i = 0; i < 2; i++) {
        EXPECT(pthread_join(threads[i], NULL) == 0);
        workload_destroy(&runners[i].work);
        geodet_array_free(&runners[i].expected);
    }
    on_new_thread(destroy_plan, plan);
    return 0;
}

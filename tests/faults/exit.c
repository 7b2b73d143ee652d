/* A process that exits with work in flight ends with its own status, soon, and prints nothing. */
#include "memory_use.h"

#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OWN_STATUS = 42, SKIPPED = 77, MOST_SECONDS = 60 };

#ifdef ON_STANDIN
#define SAMPLING "points/farthest/room/1x16/k1/f32"
#else
#define SAMPLING "points/farthest/room/1x20000/k1/f32" /* which takes many milliseconds */
#endif

static const char *const queued_names[] = {SAMPLING, "sphere/synthesis/n2/l4/b3/f32"};
static case_instance queued[2];
static suite *tests;
static worker *self;

static void queue_work(void) {
    tests = gpu_suite();
    self = learned_worker(tests, EXERCISE_CALL);
    const case_family *families[2];
    for (int i = 0; i < 2; i++) {
        families[i] = case_named(queued_names[i]).family;
        EXPECT_OK(families[i]->prepare(queued_names[i], &self->site.where, &queued[i]));
    }
    for (int i = 0; i < 20; i++)
        EXPECT_OK(families[i % 2]->run(&queued[i % 2]));
#ifndef ON_STANDIN
    EXPECT(cudaStreamQuery(self->site.where.stream) == cudaErrorNotReady);
#endif
}

static void destroy_all(void) {
    if (!queued[1].state)
        return;
    for (int i = 0; i < 2; i++)
        case_named(queued_names[i]).family->release(&queued[i]);
    worker_destroy(self);
    suite_destroy(tests);
}

static void *leave_everything(void *unused) {
    (void)unused;
    queue_work();
    exit(OWN_STATUS);
}

/* As a C++ object with static storage would: its destructor runs after CUDA's own. */
static void *destroy_late(void *unused) {
    EXPECT(atexit(destroy_all) == 0);
    return leave_everything(unused);
}

static void *leave_from_thread(void *unused) {
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, leave_everything, unused) == 0);
    EXPECT(pthread_join(thread, NULL) == 0);
    return NULL;
}

/* This process never starts CUDA, so its children can. */
static void expect_clean_exit(void *(*body)(void *), const char *name) {
    int ends[2];
    EXPECT(pipe(ends) == 0);
    const pid_t child = fork();
    EXPECT(child >= 0);
    if (child == 0) {
        EXPECT(dup2(ends[1], STDOUT_FILENO) >= 0 && dup2(ends[1], STDERR_FILENO) >= 0);
        alarm(MOST_SECONDS);
        body(NULL);
        _exit(EXIT_FAILURE);
    }
    int status = 0;
    char printed[1024] = "";
    EXPECT(close(ends[1]) == 0 && waitpid(child, &status, 0) == child);
    EXPECT(read(ends[0], printed, sizeof printed - 1) >= 0 && close(ends[0]) == 0);
    if (WIFEXITED(status) && WEXITSTATUS(status) == SKIPPED)
        test_skip("the cuda back end cannot run here");
    if (!WIFEXITED(status) || WEXITSTATUS(status) != OWN_STATUS || printed[0])
        test_fail(__FILE__, __LINE__, "%s: wait status %#x, printed \"%s\"", name, status, printed);
}

int main(void) {
    expect_clean_exit(leave_everything, "with everything alive");
    expect_clean_exit(destroy_late, "destroying in an exit handler");
    expect_clean_exit(leave_from_thread, "from another thread");
    return 0;
}

/* Destroying waits for queued work, which CUDA documents only as something that freeing may do. And
 * a garbage collector may destroy at any time, so it must not end a capture. */
#include "memory_use.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static cudaStream_t stream;
static bool captures;
static bool is_on_trial;
static bool tried[MOST_FUNCTIONS];
static int failures;

static void stall(void *unused) {
    (void)unused;
    usleep(100000);
}

/* The first of each kind that holds device memory. A grid holds none. */
static void begin_trial(const library_call *call) {
    const void *object = *(const void **)call->arguments->value;
    const bool is_array = strcmp(call->name, "geodet_array_free") == 0;
    is_on_trial = !tried[call->function] && (is_array || strstr(call->name, "_destroy")) &&
                  !strstr(call->name, "_grid_") && object &&
                  (!is_array || ((const geodet_array *)object)->device != GEODET_HOST);
    if (is_on_trial)
        EXPECT((captures ? cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal)
                         : cudaLaunchHostFunc(stream, stall, NULL)) == cudaSuccess);
}

static void end_trial(const library_call *call) {
    if (!is_on_trial)
        return;
    tried[call->function] = true;
    cudaGraph_t graph = NULL;
    const bool holds = captures ? cudaStreamEndCapture(stream, &graph) == cudaSuccess &&
                                      cudaGraphDestroy(graph) == cudaSuccess
                                : cudaStreamQuery(stream) == cudaSuccess;
    printf("%s %s: %s\n", call->name, captures ? "spares a capture" : "waits",
           holds ? "yes" : "NO");
    failures += !holds;
}

int main(void) {
    for (int round = 0; round < 2; round++) {
        suite *tests = gpu_suite();
        worker *self = learned_worker(tests, EXERCISE_CALL);
        EXPECT(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
        captures = round == 1;
        memset(tried, 0, sizeof tried);
        observer = (struct call_observer){begin_trial, end_trial};
        /* The context is last, since the others keep it. */
        worker_destroy(self);
        suite_destroy(tests);
        observer = (struct call_observer){0};
        int kinds = 0;
        for (int i = 0; i < MOST_FUNCTIONS; i++)
            kinds += tried[i];
        EXPECT(kinds >= 6); /* arrays, plans, two indexes, quadtrees and contexts */
        EXPECT(cudaStreamDestroy(stream) == cudaSuccess);
    }
    EXPECT(failures == 0);
    return 0;
}

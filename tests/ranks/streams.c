/* On a real GPU: behind a slow producer, and in a graph. One rank needs no transport, so nothing
 * here may wait. */
#include "team.h"

#include <cuda_runtime_api.h>
#include <stdatomic.h>
#include <unistd.h>

#define EXPECT_CUDA(call) EXPECT((call) == cudaSuccess)

static const scenario what = {.device = 0,
                              .dtype = GEODET_BFLOAT16,
                              .fill = GEODET_FILL_SPECIAL,
                              .scratch_bytes = 1 << 16,
                              .count = 1,
                              .sizes = {{300, 200}},
                              .gap = 8,
                              .out_gap = 3};

static atomic_bool call_returned;

static void stall(void *unused) {
    (void)unused;
    for (int waited = 0; waited < 5000 && !call_returned; waited++)
        usleep(1000);
}

/* The input is zeros until the stream has run. */
static void queue_slow_producer(const hand *it, const geodet_array *saved) {
    const size_t bytes = (size_t)test_array_bytes(saved);
    void *input = it->inputs[0].whole.data;
    EXPECT_CUDA(cudaMemset(input, 0, bytes));
    EXPECT_CUDA(cudaDeviceSynchronize());
    call_returned = false;
    EXPECT_CUDA(cudaLaunchHostFunc(it->call.stream, stall, NULL));
    EXPECT_CUDA(cudaMemcpyAsync(input, saved->data, bytes, cudaMemcpyDefault, it->call.stream));
}

static cudaGraphExec_t capture(hand *it, geodet_comm *comm, const geodet_tile_plan *plan) {
    cudaGraph_t graph = NULL;
    cudaGraphExec_t replay = NULL;
    EXPECT_CUDA(cudaStreamBeginCapture(it->call.stream, cudaStreamCaptureModeGlobal));
    EXPECT_ERROR(hand_reduce(it, comm), GEODET_ERROR_CAPTURE, "being captured");
    EXPECT_OK(geodet_tile_plan_run(plan, it->tiles, &it->out, &it->call));
    EXPECT_CUDA(cudaStreamEndCapture(it->call.stream, &graph));
    EXPECT_CUDA(cudaGraphInstantiate(&replay, graph, 0));
    EXPECT_CUDA(cudaGraphDestroy(graph));
    return replay;
}

static void run(geodet_comm *comm, bool as_graph) {
    hand it;
    hand_open(&it, &what, 0);
    geodet_tile_plan *plan = NULL;
    EXPECT_OK(hand_plan(&it, comm, &plan));
    EXPECT_OK(geodet_tile_plan_workspace_bytes(plan, &it.call.workspace_bytes));
    geodet_array memory = test_array(GEODET_BOOL, 0, 1, it.call.workspace_bytes);
    geodet_array saved = test_copy_to(0, &it.inputs[0].whole);
    it.call.workspace = memory.data;
    cudaGraphExec_t replay = as_graph ? capture(&it, comm, plan) : NULL;
    queue_slow_producer(&it, &saved);
    if (as_graph)
        EXPECT_CUDA(cudaGraphLaunch(replay, it.call.stream));
    else
        EXPECT_OK(hand_reduce(&it, comm));
    EXPECT(cudaStreamQuery(it.call.stream) == cudaErrorNotReady);
    call_returned = true;
    hand_expect(&it, 1);
    if (as_graph)
        EXPECT_CUDA(cudaGraphExecDestroy(replay));
    geodet_array_free(&memory);
    geodet_array_free(&saved);
    geodet_tile_plan_destroy(plan);
    hand_close(&it);
}

int main(int argc, char **argv) {
    EXPECT(test_device(argc, argv) == 0);
    team alone = team_create(1, 60);
    run(alone.members[0].comm, false);
    run(alone.members[0].comm, true);
    team_destroy(&alone);
    return 0;
}

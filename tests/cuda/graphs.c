/* Beside the caller's own use of CUDA, on a real GPU: streams, graphs, contexts and memory. */
#include "workload.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <unistd.h>

#define EXPECT_CUDA(call) EXPECT((call) == cudaSuccess)

static bool device_0_has_context(void) {
    int (*get_state)(int, unsigned *, int *) = NULL;
    *(void **)&get_state =
        dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), "cuDevicePrimaryCtxGetState");
    unsigned flags = 0;
    int active = 0;
    EXPECT(get_state && get_state(0, &flags, &active) == 0);
    return active;
}

static void queue_copy(const geodet_array *from, const geodet_array *to, void *stream) {
    EXPECT_CUDA(cudaMemcpyAsync(to->data, from->data, (size_t)test_array_bytes(from),
                                cudaMemcpyDeviceToDevice, stream));
}

static void expect_same_result(const workload *a, const workload *b) {
    geodet_array results[] = {workload_result(a), workload_result(b)};
    EXPECT(test_same_bits(&results[0], &results[1]));
    geodet_array_free(&results[0]);
    geodet_array_free(&results[1]);
}

static void a_graph_replays_on_new_data(const geodet_sht *plan, int64_t batch, bool has_workspace) {
    workload work = workload_create(plan, 0, batch, 1);
    if (!has_workspace) {
        work.call.workspace = NULL;
        work.call.workspace_bytes = 0;
    }
    cudaGraph_t graph = NULL;
    cudaGraphExec_t replay = NULL;
    EXPECT_CUDA(cudaStreamBeginCapture(work.call.stream, cudaStreamCaptureModeGlobal));
    EXPECT_OK(workload_analyse(plan, &work));
    EXPECT_CUDA(cudaStreamEndCapture(work.call.stream, &graph));
    EXPECT_CUDA(cudaGraphInstantiate(&replay, graph, 0));
    for (uint64_t seed = 10; seed < 40; seed += 10) {
        workload eager = workload_create(plan, 0, batch, seed);
        EXPECT_OK(workload_analyse(plan, &eager));
        queue_copy(&eager.map, &work.map, work.call.stream);
        queue_copy(&eager.mask, &work.mask, work.call.stream);
        EXPECT_CUDA(cudaGraphLaunch(replay, work.call.stream));
        expect_same_result(&work, &eager);
        workload_destroy(&eager);
    }
    EXPECT_CUDA(cudaGraphExecDestroy(replay));
    EXPECT_CUDA(cudaGraphDestroy(graph));
    workload_destroy(&work);
}

static void stall(void *unused) {
    (void)unused;
    usleep(300000);
}

static void a_call_queues_behind_a_slow_producer(const geodet_sht *plan) {
    workload work = workload_create(plan, 0, 5, 1);
    workload eager = workload_create(plan, 0, 5, 7);
    EXPECT_OK(workload_analyse(plan, &eager));
    EXPECT_CUDA(cudaLaunchHostFunc(work.call.stream, stall, NULL));
    queue_copy(&eager.map, &work.map, work.call.stream);
    queue_copy(&eager.mask, &work.mask, work.call.stream);
    EXPECT_OK(workload_analyse(plan, &work));
    EXPECT(cudaStreamQuery(work.call.stream) == cudaErrorNotReady);
    expect_same_result(&work, &eager);
    workload_destroy(&eager);
    workload_destroy(&work);
}

static void mistakes_leave_the_context_usable(const geodet_sht *plan) {
    geodet_array huge = {.dtype = GEODET_FLOAT64, .device = 0, .ndim = 1, .shape = {1LL << 40}};
    EXPECT_ERROR(geodet_array_allocate(&huge), GEODET_ERROR_MEMORY, "do not fit");

    workload work = workload_create(plan, 0, 1, 1);
    geodet_array host = test_copy_to(GEODET_HOST, &work.map);
    workload wrong = work;
    wrong.map.data = host.data;
    EXPECT_ERROR(workload_analyse(plan, &wrong), GEODET_ERROR_ARGUMENT, "on the host");

    geodet_context *context = NULL;
    geodet_grid *grid = NULL;
    geodet_sht *refused = NULL;
    cudaGraph_t graph = NULL;
    EXPECT_OK(geodet_context_create(NULL, &context));
    EXPECT_OK(geodet_grid_create_healpix(4, GEODET_ORDER_RING, &grid));
    EXPECT_CUDA(cudaStreamBeginCapture(work.call.stream, cudaStreamCaptureModeGlobal));
    EXPECT_ERROR(geodet_sht_create(context, grid, 0, NULL, &work.call, &refused),
                 GEODET_ERROR_CAPTURE, "captur");
    EXPECT_CUDA(cudaStreamEndCapture(work.call.stream, &graph));
    EXPECT_CUDA(cudaGraphDestroy(graph));

    EXPECT_OK(workload_analyse(plan, &work));
    EXPECT_CUDA(cudaDeviceSynchronize());
    geodet_grid_destroy(grid);
    geodet_context_destroy(context);
    geodet_array_free(&host);
    workload_destroy(&work);
}

int main(void) {
    test_require_gpu(0);
    EXPECT(!device_0_has_context());
    geodet_sht *plan = workload_plan("cuda", 0);
    EXPECT(device_0_has_context());
    a_graph_replays_on_new_data(plan, 1, true);
    a_graph_replays_on_new_data(plan, 17, true);
    a_graph_replays_on_new_data(plan, 3, false);
    a_call_queues_behind_a_slow_producer(plan);
    mistakes_leave_the_context_usable(plan);
    geodet_sht_destroy(plan);
    return 0;
}

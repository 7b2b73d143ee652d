/* On the stand-in's two devices: every entry sets the right device and restores the caller's
 * context, and work on device 1 never starts device 0. The stand-in aborts on a wrong device. */
#include "workload.h"

#include <cuda.h>
#include <standin.h>

static CUcontext callers_context;

static void expect_restored(int line) {
    CUcontext context = NULL;
    EXPECT(cuCtxGetCurrent(&context) == CUDA_SUCCESS);
    if (context != callers_context)
        test_fail(__FILE__, line, "the caller's context was not restored");
}

#define RESTORES(statement)                                                                        \
    do {                                                                                           \
        statement;                                                                                 \
        expect_restored(__LINE__);                                                                 \
    } while (0)

static void become_caller_on(int device) {
    EXPECT(cudaSetDevice(device) == cudaSuccess);
    EXPECT(cuCtxGetCurrent(&callers_context) == CUDA_SUCCESS);
}

static void use_memory_and_streams(int32_t device) {
    geodet_device_info info;
    geodet_device_info_init(&info, sizeof info);
    RESTORES(EXPECT_OK(geodet_device_describe(device, &info)));
    EXPECT(info.multicast == (device == 1));
    geodet_array host = test_random_array(GEODET_FLOAT32, GEODET_HOST, 1, 9, 1);
    geodet_array array;
    void *stream = NULL;
    RESTORES(array = test_array(GEODET_FLOAT32, device, 1, 9));
    RESTORES(EXPECT_OK(geodet_stream_create(device, &stream)));
    RESTORES(EXPECT_OK(geodet_array_copy(&host, &array, stream)));
    RESTORES(EXPECT_OK(geodet_array_copy(&array, &host, stream)));
    RESTORES(EXPECT_OK(geodet_stream_synchronize(device, stream)));
    RESTORES(geodet_stream_destroy(device, stream));
    RESTORES(geodet_array_free(&array));
    geodet_array_free(&host);

    array.shape[1] = STANDIN_MEMORY_BYTES;
    RESTORES(EXPECT_ERROR(geodet_array_allocate(&array), GEODET_ERROR_MEMORY, "do not fit"));
}

static void use_spectrum(const char *backend, const workload *work) {
    geodet_context *context = NULL;
    RESTORES(context = test_named_context(backend));
    geodet_array spectrum = test_array(GEODET_FLOAT64, work->map.device, 1, WORKLOAD_LMAX + 1);
    RESTORES(EXPECT_OK(
        geodet_spectrum(context, &work->coefficients, NULL, &spectrum, NULL, &work->call)));
    geodet_array_free(&spectrum);
    RESTORES(geodet_context_destroy(context));
}

/* `runs_on` is where the kernels must run; GEODET_HOST if there are none. */
static void use_sphere(const char *backend, int32_t arrays_on, int32_t runs_on) {
    const long launches[] = {standin_launches(0), standin_launches(1)};
    geodet_sht *plan = NULL;
    workload work;
    RESTORES(plan = workload_plan(backend, arrays_on));
    RESTORES(work = workload_create(plan, arrays_on, 1, 1));
    geodet_call *call = &work.call;
    RESTORES(EXPECT_OK(workload_analyse(plan, &work)));
    RESTORES(EXPECT_OK(geodet_sht_synthesis(plan, &work.coefficients, &work.map, call)));
    RESTORES(EXPECT_OK(geodet_sht_adjoint(plan, &work.map, &work.coefficients, NULL)));
    use_spectrum(backend, &work);

    geodet_report report;
    geodet_report_init(&report, sizeof report);
    call->report = &report;
    RESTORES(EXPECT_OK(workload_analyse(plan, &work)));
    RESTORES(workload_destroy(&work));
    RESTORES(geodet_sht_destroy(plan));
    for (int device = 0; device < STANDIN_DEVICES; device++)
        EXPECT((standin_launches(device) > launches[device]) == (device == runs_on));
    EXPECT(standin_allocations() == 0);
}

static void use_device_1(void) {
    use_memory_and_streams(1);
    use_sphere("auto", 1, 1);
    use_sphere("cuda", 1, 1);
    use_sphere("cuda:1", GEODET_HOST, 1);
    use_sphere("reference", 1, GEODET_HOST);
}

static void mislabelled_arrays_are_refused(void) {
    geodet_sht *plan = workload_plan("auto", 1);
    workload work = workload_create(plan, 1, 1, 1);
    const int32_t places[] = {0, GEODET_HOST};
    const char *words[] = {"on cuda:0", "on the host"};
    for (int i = 0; i < 2; i++) {
        geodet_array elsewhere = test_copy_to(places[i], &work.map);
        workload wrong = work;
        wrong.map.data = elsewhere.data;
        RESTORES(EXPECT_ERROR(workload_analyse(plan, &wrong), GEODET_ERROR_ARGUMENT, words[i]));
        geodet_array_free(&elsewhere);
    }
    workload_destroy(&work);
    geodet_sht_destroy(plan);
}

/* Two columns of a matrix on device 1 are doubled on device 0. */
static void tiles_with_gaps_cross_between_devices(void) {
    float values[2][3] = {{1, 2, 3}, {4, 5, 6}};
    geodet_array host = {values, GEODET_FLOAT32, GEODET_HOST, 2, {2, 3}};
    geodet_array matrix = test_copy_to(1, &host);
    const geodet_tile tile = {{matrix.data, GEODET_FLOAT32, 1, 2, {2, 2}}, 3};
    geodet_context *context = test_named_context("cuda:0");
    RESTORES(EXPECT_OK(geodet_tile_combine(context, (geodet_tile[]){tile, tile}, 2, &tile,
                                           GEODET_REDUCTION_SUM, NULL)));
    host.data = (float[2][3]){{2, 4, 3}, {8, 10, 6}};
    EXPECT(test_same_bits(&matrix, &host));
    geodet_context_destroy(context);
    geodet_array_free(&matrix);
}

int main(void) {
    for (int64_t i = 0; i < geodet_backend_count(); i++) {
        geodet_backend_info info;
        geodet_backend_info_init(&info, sizeof info);
        RESTORES(EXPECT_OK(geodet_backend_describe(i, &info)));
    }
    use_sphere("auto", GEODET_HOST, GEODET_HOST);
    EXPECT(!standin_has_context(0) && !standin_has_context(1));

    use_device_1(); /* from a thread with no context */
    become_caller_on(1);
    use_device_1();
    use_sphere("cuda", GEODET_HOST, 1);
    EXPECT(!standin_has_context(0) && standin_has_context(1));

    become_caller_on(0);
    use_device_1();
    use_sphere("cuda:0", 1, 0);
    use_sphere("cuda:1", 0, 1);
    mislabelled_arrays_are_refused();
    tiles_with_gaps_cross_between_devices();
    return 0;
}

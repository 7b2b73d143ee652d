#include "library.h"

#include <dlfcn.h>
#include <pthread.h>

nccl_library nccl;
driver_library driver;

static spi_error problem;

/* By soname, which finds a copy that the process already has. */
static void *open_library(const char *soname, const char *advice) {
    void *library = problem.message[0] ? NULL : dlopen(soname, RTLD_NOW | RTLD_LOCAL);
    if (!library && !problem.message[0])
        snprintf(problem.message, sizeof problem.message, "%s%s", dlerror(), advice);
    return library;
}

static void *find(void *library, const char *name) {
    void *function = library ? dlsym(library, name) : NULL;
    if (!function && !problem.message[0])
        snprintf(problem.message, sizeof problem.message, "%s is missing", name);
    return function;
}

#define FIND(slot, name) *(void **)&(slot) = find(library, name)

static void load_driver(void) {
    void *library = open_library("libcuda.so.1", "");
    FIND(driver.init, "cuInit");
    FIND(driver.error_string, "cuGetErrorString");
    FIND(driver.retain, "cuDevicePrimaryCtxRetain");
    FIND(driver.release, "cuDevicePrimaryCtxRelease_v2");
    FIND(driver.push, "cuCtxPushCurrent_v2");
    FIND(driver.pop, "cuCtxPopCurrent_v2");
    FIND(driver.query, "cuStreamQuery");
    FIND(driver.swap_capture_mode, "cuThreadExchangeStreamCaptureMode");
}

static void load(void) {
    load_driver();
    void *library = open_library(
        "libnccl.so.2",
        "; install it (pip: nvidia-nccl-cu12 or nvidia-nccl-cu13; conda: nccl), or add its folder "
        "to LD_LIBRARY_PATH. A PyTorch that links NCCL statically cannot share its copy");
    FIND(nccl.get_version, "ncclGetVersion");
    int version = 0;
    if (!nccl.get_version || nccl.get_version(&version) != NCCL_SUCCESS)
        (void)find(NULL, "NCCL's version");
    snprintf(nccl.version, sizeof nccl.version, "NCCL %d.%d.%d", version / 10000,
             version / 100 % 100, version % 100);
    if (version < NCCL_OLDEST && !problem.message[0])
        snprintf(problem.message, sizeof problem.message, "found %s, expected 2.19 or later",
                 nccl.version);
    FIND(nccl.error_string, "ncclGetErrorString");
    FIND(nccl.last_error, "ncclGetLastError");
    FIND(nccl.make_id, "ncclGetUniqueId");
    FIND(nccl.init, "ncclCommInitRankConfig");
    FIND(nccl.split, "ncclCommSplit");
    FIND(nccl.count, "ncclCommCount");
    FIND(nccl.rank, "ncclCommUserRank");
    FIND(nccl.device, "ncclCommCuDevice");
    FIND(nccl.state, "ncclCommGetAsyncError");
    FIND(nccl.finalize, "ncclCommFinalize");
    FIND(nccl.destroy, "ncclCommDestroy");
    FIND(nccl.abort, "ncclCommAbort");
    FIND(nccl.group_start, "ncclGroupStart");
    FIND(nccl.group_end, "ncclGroupEnd");
    FIND(nccl.send, "ncclSend");
    FIND(nccl.receive, "ncclRecv");
    FIND(nccl.reduce, "ncclReduce");
}

geodet_status nccl_load(spi_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (problem.message[0])
        return SPI_FAIL(error, GEODET_ERROR_BACKEND, "NCCL cannot be used: %.900s",
                        problem.message);
    return GEODET_OK;
}

geodet_status nccl_status(int result, const char *action, spi_error *error) {
    if (result == NCCL_SUCCESS)
        return GEODET_OK;
    return SPI_FAIL(error, GEODET_ERROR_TRANSPORT, "%s: NCCL: %s. %.600s", action,
                    nccl.error_string(result), nccl.last_error(NULL));
}

geodet_status driver_status(int result, const char *action, spi_error *error) {
    if (result == DRIVER_SUCCESS)
        return GEODET_OK;
    const char *text = NULL;
    (void)driver.error_string(result, &text);
    return SPI_FAIL(error, GEODET_ERROR_TRANSPORT, "%s: CUDA: %s", action,
                    text ? text : "unknown error");
}

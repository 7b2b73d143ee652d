#include "runtime.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>

/* Found at run time, so that the plug-in loads on a machine with no driver. */
static struct {
    __typeof__(cuCtxGetCurrent) *get_context;
    __typeof__(cuCtxSetCurrent) *set_context;
    __typeof__(cuCtxGetDevice) *context_device;
    __typeof__(cuPointerGetAttributes) *pointer_attributes;
    __typeof__(cuDeviceGetAttribute) *device_attribute;
    bool loaded;
} driver;

static void load_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return;
    *(void **)&driver.get_context = dlsym(library, "cuCtxGetCurrent");
    *(void **)&driver.set_context = dlsym(library, "cuCtxSetCurrent");
    *(void **)&driver.context_device = dlsym(library, "cuCtxGetDevice");
    *(void **)&driver.pointer_attributes = dlsym(library, "cuPointerGetAttributes");
    *(void **)&driver.device_attribute = dlsym(library, "cuDeviceGetAttribute");
    driver.loaded = driver.get_context && driver.set_context && driver.context_device &&
                    driver.pointer_attributes && driver.device_attribute;
}

static bool has_driver(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
    return driver.loaded;
}

static geodet_status no_driver(spi_error *error) {
    return SPI_FAIL(error, GEODET_ERROR_BACKEND,
                    "no GPU: the NVIDIA driver (libcuda.so.1) is not installed");
}

static geodet_status old_driver(spi_error *error) {
    int version = 0;
    (void)cudaDriverGetVersion(&version);
    return SPI_FAIL(error, GEODET_ERROR_BACKEND,
                    "the NVIDIA driver supports CUDA %d.%d, and this build uses CUDA %d, which "
                    "needs driver %d or later; update the driver, or build with an older toolkit",
                    version / 1000, version % 1000 / 10, CUDART_VERSION / 1000,
                    CUDART_VERSION >= 13000 ? 580 : 525);
}

geodet_status cuda_status(cudaError_t result, const char *action, spi_error *error) {
    geodet_status status = GEODET_ERROR_DEVICE;
    const char *advice = "";
    switch (result) {
    case cudaSuccess:
        return GEODET_OK;
    case cudaErrorInsufficientDriver:
        return old_driver(error);
    case cudaErrorMemoryAllocation:
        status = GEODET_ERROR_MEMORY;
        break;
    case cudaErrorNoDevice:
    case cudaErrorInvalidDevice:
        status = GEODET_ERROR_BACKEND;
        break;
    case cudaErrorNoKernelImageForDevice:
        status = GEODET_ERROR_BACKEND;
        advice = "; add this GPU to CMAKE_CUDA_ARCHITECTURES and build again";
        break;
    case cudaErrorUnsupportedPtxVersion: /* a driver compiles no PTX of a later toolkit */
        status = GEODET_ERROR_BACKEND;
        advice = "; update the driver, or add this GPU to CMAKE_CUDA_ARCHITECTURES and build again";
        break;
    case cudaErrorStreamCaptureUnsupported:
    case cudaErrorStreamCaptureImplicit:
        status = GEODET_ERROR_CAPTURE;
        break;
    default:
        break;
    }
    return SPI_FAIL(error, status, "%s: %s (%s)%s", action, cudaGetErrorString(result),
                    cudaGetErrorName(result), advice);
}

geodet_status cuda_count_devices(int32_t *count, spi_error *error) {
    *count = 0;
    if (!has_driver())
        return no_driver(error);
    return cuda_status(cudaGetDeviceCount(count), "no GPU can be used", error);
}

int32_t cuda_current_device(void) {
    CUdevice device = 0;
    return has_driver() && driver.context_device(&device) == CUDA_SUCCESS ? device : 0;
}

bool cuda_has_multicast(int32_t device) {
    int value = 0;
    if (has_driver())
        (void)driver.device_attribute(&value, CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED, device);
    return value != 0;
}

int32_t cuda_pointer_device(const void *data) {
    CUpointer_attribute keys[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                  CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    unsigned type = 0;
    unsigned managed = 0;
    int device = 0;
    void *values[] = {&type, &managed, &device};
    if (!has_driver() ||
        driver.pointer_attributes(3, keys, values, (CUdeviceptr)data) != CUDA_SUCCESS || type == 0)
        return GEODET_HOST;
    return managed || type == CU_MEMORYTYPE_HOST ? CUDA_ANYWHERE : device;
}

geodet_status cuda_enter(int32_t device, cuda_scope *scope, spi_error *error) {
    if (!has_driver())
        return no_driver(error);
    if (driver.get_context(&scope->caller) != CUDA_SUCCESS)
        scope->caller = NULL; /* the driver has not started */
    const cudaError_t result = cudaSetDevice(device);
    if (result != cudaSuccess) {
        char action[32];
        snprintf(action, sizeof action, "using cuda:%d", device);
        return cuda_status(result, action, error);
    }
    /* Otherwise an allocation of ours would break a capture of some unrelated stream. */
    scope->capture_mode = cudaStreamCaptureModeRelaxed;
    (void)cudaThreadExchangeStreamCaptureMode(&scope->capture_mode);
    return GEODET_OK;
}

void cuda_leave(const cuda_scope *scope) {
    enum cudaStreamCaptureMode mode = scope->capture_mode;
    (void)cudaThreadExchangeStreamCaptureMode(&mode);
    (void)driver.set_context(scope->caller);
}

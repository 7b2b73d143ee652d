/* Entering a device and leaving it as it was found, and CUDA's errors in our terms. */
#pragma once

#include "spi_call.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For a function that returns a cudaError_t. */
#define RETURN_IF_FAILED(expression)                                                               \
    do {                                                                                           \
        const cudaError_t tried_result_ = (expression);                                            \
        if (tried_result_ != cudaSuccess)                                                          \
            return tried_result_;                                                                  \
    } while (0)

/* GEODET_OK for cudaSuccess; otherwise says that `action` failed, and why. */
geodet_status cuda_status(cudaError_t result, const char *action, spi_error *error);

/* Why CUDA cannot start here, if it cannot. Creates no context. */
geodet_status cuda_count_devices(int32_t *count, spi_error *error);

/* The device of the thread's context; 0 if it has none. */
int32_t cuda_current_device(void);

/* False too if the driver is too old to know. Creates no context. */
bool cuda_has_multicast(int32_t device);

/* Where the driver knows `data` to be: a device, GEODET_HOST, or anywhere (pinned or managed). */
enum { CUDA_ANYWHERE = -2 };
int32_t cuda_pointer_device(const void *data);

typedef struct cuda_scope {
    CUcontext caller;
    enum cudaStreamCaptureMode capture_mode;
} cuda_scope;

/* After a successful enter, leave restores the caller's driver context, or its lack of one.
 * Restoring an ordinal with cudaSetDevice would instead start a context on device 0. */
geodet_status cuda_enter(int32_t device, cuda_scope *scope, spi_error *error);
void cuda_leave(const cuda_scope *scope);

/* The rest of a function that makes one CUDA call on the device of an spi_call. */
#define CUDA_RETURN_ON_DEVICE(call, action, expression)                                            \
    do {                                                                                           \
        cuda_scope scope_;                                                                         \
        SPI_TRY(cuda_enter((call)->device, &scope_, (call)->error));                               \
        const cudaError_t result_ = (expression);                                                  \
        cuda_leave(&scope_);                                                                       \
        return cuda_status(result_, action, (call)->error);                                        \
    } while (0)

#ifdef __cplusplus
}
#endif

/* Memory and streams of a back end that runs on GPUs. Each entry restores the caller's context. */
#pragma once

#include "spi_slots.h"

#include <geodet/device.h>

/* `count` rows of `width` bytes. A pitch is the bytes from one row to the next. */
typedef struct spi_rows {
    void *destination;
    int64_t destination_pitch;
    const void *source;
    int64_t source_pitch;
    int64_t width;
    int64_t count;
} spi_rows;

#define SPI_DEVICE_SLOTS(X)                                                                        \
    /* These three create no context. `count` fails, with the reason, if no device can be used.    \
     * */                                                                                          \
    X(REQUIRED, geodet_status, device, count, int32_t *count, spi_error *error)                    \
    X(REQUIRED, geodet_status, device, describe, int32_t device, geodet_device_info *info,         \
      spi_error *error)                                                                            \
    /* The calling thread's device; 0 if it has none. */                                           \
    X(REQUIRED, int32_t, device, current, void)                                                    \
    /* The rest use the call's device, stream and error. Sizes are above 0. */                     \
    /* GEODET_ERROR_ARGUMENT if the device cannot address `data`; the message says where it is.    \
     * */                                                                                          \
    X(REQUIRED, geodet_status, device, check_pointer, const void *data, const spi_call *call)      \
    /* Aligned to SPI_WORKSPACE_ALIGNMENT. `release` waits for the device's queued work. */        \
    X(REQUIRED, geodet_status, device, allocate, int64_t bytes, void **data, const spi_call *call) \
    X(REQUIRED, void, device, release, void *data, const spi_call *call)                           \
    /* The same in stream order: neither waits, and a graph can capture them. */                   \
    X(REQUIRED, geodet_status, device, allocate_queued, int64_t bytes, void **data,                \
      const spi_call *call)                                                                        \
    X(REQUIRED, void, device, release_queued, void *data, const spi_call *call)                    \
    /* Host memory that the kernels of every device can write. The release waits as above. */      \
    X(REQUIRED, geodet_status, device, allocate_pinned, int64_t bytes, void **data,                \
      const spi_call *call)                                                                        \
    X(REQUIRED, void, device, release_pinned, void *data, const spi_call *call)                    \
    /* Between any two places, after the stream's work. Waits for the copy. */                     \
    X(REQUIRED, geodet_status, device, copy, void *destination, const void *source, int64_t bytes, \
      const spi_call *call)                                                                        \
    X(REQUIRED, geodet_status, device, copy_rows, const spi_rows *rows, const spi_call *call)      \
    /* Within the device, in stream order: it does not wait, and a graph can capture it. */        \
    X(REQUIRED, geodet_status, device, copy_queued, void *destination, const void *source,         \
      int64_t bytes, const spi_call *call)                                                         \
    X(REQUIRED, geodet_status, device, stream_create, void **stream, const spi_call *call)         \
    X(REQUIRED, void, device, stream_destroy, const spi_call *call)                                \
    X(REQUIRED, geodet_status, device, synchronize, const spi_call *call)                          \
    /* Without waiting. */                                                                         \
    X(REQUIRED, geodet_status, device, is_idle, bool *idle, const spi_call *call)                  \
    X(REQUIRED, geodet_status, device, is_capturing, bool *capturing, const spi_call *call)

typedef struct spi_device_table {
    SPI_DEVICE_SLOTS(SPI_FIELD)
} spi_device_table;

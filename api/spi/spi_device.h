/* Memory and streams of a back end that runs on GPUs. Each entry restores the caller's context. */
#ifndef GEODET_SPI_DEVICE_H
#define GEODET_SPI_DEVICE_H

#include "spi_call.h"

#include <geodet/device.h>

#include <stdbool.h>

/* `count` rows of `width` bytes. A pitch is the bytes from one row to the next. */
typedef struct spi_rows {
    void *destination;
    int64_t destination_pitch;
    const void *source;
    int64_t source_pitch;
    int64_t width;
    int64_t count;
} spi_rows;

typedef struct spi_device_table {
    /* These three create no context. `count` fails, with the reason, if no device can be used. */
    geodet_status (*count)(int32_t *count, spi_error *error);
    geodet_status (*describe)(int32_t device, geodet_device_info *info, spi_error *error);
    int32_t (*current)(void); /* the calling thread's device; 0 if it has none */

    /* The rest use the call's device, stream and error. Sizes are above 0. */

    /* GEODET_ERROR_ARGUMENT if the device cannot address `data`; the message says where it is. */
    geodet_status (*check_pointer)(const void *data, const spi_call *call);

    /* Aligned to SPI_WORKSPACE_ALIGNMENT. `release` waits for the device's queued work. */
    geodet_status (*allocate)(int64_t bytes, void **data, const spi_call *call);
    void (*release)(void *data, const spi_call *call);

    /* The same in stream order: neither waits, and a graph can capture them. */
    geodet_status (*allocate_queued)(int64_t bytes, void **data, const spi_call *call);
    void (*release_queued)(void *data, const spi_call *call);

    /* Host memory that the kernels of every device can write. The release waits as above. */
    geodet_status (*allocate_pinned)(int64_t bytes, void **data, const spi_call *call);
    void (*release_pinned)(void *data, const spi_call *call);

    /* Between any two places, after the stream's work. Waits for the copy. */
    geodet_status (*copy)(void *destination, const void *source, int64_t bytes,
                          const spi_call *call);
    geodet_status (*copy_rows)(const spi_rows *rows, const spi_call *call);
    /* Within the device, in stream order: it does not wait, and a graph can capture it. */
    geodet_status (*copy_queued)(void *destination, const void *source, int64_t bytes,
                                 const spi_call *call);

    geodet_status (*stream_create)(void **stream, const spi_call *call);
    void (*stream_destroy)(const spi_call *call);
    geodet_status (*synchronize)(const spi_call *call);
    geodet_status (*is_idle)(bool *idle, const spi_call *call); /* without waiting */
    geodet_status (*is_capturing)(bool *capturing, const spi_call *call);
} spi_device_table;

#endif

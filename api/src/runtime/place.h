/* A device and one of its streams, with the table that reaches them. */
#pragma once

#include "error.h"
#include "spi_device.h"

typedef struct place {
    const spi_device_table *table;
    spi_call call;
} place;

place place_host(spi_error *error);

/* Fails if there is no such device. On the host the stream is dropped. */
geodet_status place_open(int32_t device, void *stream, place *opened, spi_error *error);

/* `purpose` and `name` say in a failure's message what the memory is. */
geodet_status place_allocate(const place *at, int64_t bytes, const char *purpose, void **data);
geodet_status place_check_pointer(const place *at, const void *data, const char *name);

/* Null is allowed. */
void place_release(const place *at, void *data);

/* The same in stream order. This release never waits, so it is safe behind a stuck exchange. */
geodet_status place_allocate_queued(const place *at, int64_t bytes, const char *purpose,
                                    void **data);
void place_release_queued(const place *at, void *data);

/* Follows the work on the source's stream if that is a GPU's, else on the destination's. Waits. */
geodet_status place_copy(const place *to, void *destination, const place *from, const void *source,
                         int64_t bytes);

/* Fails if the stream is being captured; `action` is what would have to synchronise. */
geodet_status place_refuse_capture(const place *at, const char *action);

/* "the host" or "cuda:N", for messages. */
typedef struct device_label {
    char text[24];
} device_label;

device_label device_name(int32_t device);

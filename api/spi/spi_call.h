/* What a back end is told about one call. */
#pragma once

#include "spi_error.h"
#include "spi_faults.h"

enum { SPI_WORKSPACE_ALIGNMENT = 256 };

/* The core has checked every argument. Arrays are not empty, and are on `device`. */
typedef struct spi_call {
    int32_t device;
    void *stream;
    void *workspace;           /* aligned, and as large as the back end asked for */
    geodet_progress *progress; /* may be null; call it from the calling thread only */
    void *progress_user;
    spi_error *error;
    spi_fault *faults; /* one of each kind; set on a GPU, for an operation that can record one */
} spi_call;

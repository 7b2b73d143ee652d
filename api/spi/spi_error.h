/* How a back end explains a failure. The core adds the operation's name. */
#pragma once

#include <geodet/core.h>

#include <stdio.h>

typedef struct spi_error {
    char message[1024];
} spi_error;

/* Writes a printf-style message and yields `status`. A macro, so that analysers see the status. */
#define SPI_FAIL(error, status, ...)                                                               \
    ((void)snprintf((error)->message, sizeof(error)->message, __VA_ARGS__), (status))

/* Returns from the calling function if `call` fails. */
#define SPI_TRY(call)                                                                              \
    do {                                                                                           \
        const geodet_status tried_ = (call);                                                       \
        if (tried_ != GEODET_OK)                                                                   \
            return tried_;                                                                         \
    } while (0)

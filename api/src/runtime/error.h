/* The thread's latest error. */
#pragma once

#include "spi_error.h"

#include <inttypes.h>

#define FAIL_ARGUMENT(error, ...) SPI_FAIL(error, GEODET_ERROR_ARGUMENT, __VA_ARGS__)

/* Returns from the calling function, which has an `error`, if the argument is null. */
#define REQUIRE(argument)                                                                          \
    do {                                                                                           \
        if (!(argument))                                                                           \
            return FAIL_ARGUMENT(error, "%s is null", #argument);                                  \
    } while (0)

/* Ends a public function: a failure becomes the thread's latest error. Returns `status`. */
geodet_status error_publish(const char *function, geodet_status status, const spi_error *error);

/* The rest of a public function whose work is one call. That takes an error after the arguments. */
#define RETURN_PUBLISHED(work, ...)                                                                \
    do {                                                                                           \
        spi_error error_;                                                                          \
        return error_publish(__func__, work(__VA_ARGS__, &error_), &error_);                       \
    } while (0)

/* Both cut what does not fit. */
void error_append(spi_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Puts "subject: " before the message. */
void error_prefix(spi_error *error, const char *subject);

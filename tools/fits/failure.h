/* Making and passing on statuses. */
#pragma once

#include "fits.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define FITS_TRY(call)                                                                             \
    do {                                                                                           \
        const fits_status status_ = (call);                                                        \
        if (status_ != FITS_OK)                                                                    \
            return status_;                                                                        \
    } while (0)

/* Writes "PATH: " and the rest. */
void cause_write(fits_cause *cause, const char *path, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Macros, so that a static analyser sees the status. */
#define FITS_FAIL(status, cause, path, ...)                                                        \
    (cause_write(cause, path, __VA_ARGS__), (fits_status)(status))
#define BAD_FILE(cause, path, ...) FITS_FAIL(FITS_BAD_FILE, cause, path, __VA_ARGS__)
#define NO_MEMORY(cause, path) FITS_FAIL(FITS_NO_RESOURCE, cause, path, "out of memory")

/* Fails with `meaning` unless CFITSIO's status is 0. */
fits_status from_cfitsio(int status, const char *path, const char *meaning, fits_cause *cause);

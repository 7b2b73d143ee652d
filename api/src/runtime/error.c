#include "error.h"

#include <stdarg.h>
#include <string.h>

static _Thread_local spi_error latest;

void error_append(spi_error *error, const char *format, ...) {
    const size_t used = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    va_end(arguments);
}

void error_prefix(spi_error *error, const char *subject) {
    const spi_error cause = *error;
    error->message[0] = '\0';
    error_append(error, "%s: %s", subject, cause.message);
}

geodet_status error_publish(const char *function, geodet_status status, const spi_error *error) {
    if (status != GEODET_OK) {
        latest = *error;
        error_prefix(&latest, function);
    }
    return status;
}

const char *geodet_last_error(void) {
    return latest.message;
}

const char *geodet_status_name(geodet_status status) {
    switch (status) {
    case GEODET_OK:
        return "GEODET_OK";
    case GEODET_ERROR_ARGUMENT:
        return "GEODET_ERROR_ARGUMENT";
    case GEODET_ERROR_BACKEND:
        return "GEODET_ERROR_BACKEND";
    case GEODET_ERROR_UNSUPPORTED:
        return "GEODET_ERROR_UNSUPPORTED";
    case GEODET_ERROR_MEMORY:
        return "GEODET_ERROR_MEMORY";
    case GEODET_ERROR_DEVICE:
        return "GEODET_ERROR_DEVICE";
    case GEODET_ERROR_CAPTURE:
        return "GEODET_ERROR_CAPTURE";
    case GEODET_ERROR_MISMATCH:
        return "GEODET_ERROR_MISMATCH";
    case GEODET_ERROR_TRANSPORT:
        return "GEODET_ERROR_TRANSPORT";
    case GEODET_ERROR_TIMEOUT:
        return "GEODET_ERROR_TIMEOUT";
    case GEODET_ERROR_CONVERGENCE:
        return "GEODET_ERROR_CONVERGENCE";
    }
    return "unknown";
}

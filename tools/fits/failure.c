#include "failure.h"

#include <fitsio.h>
#include <stdarg.h>

void cause_write(fits_cause *cause, const char *path, const char *format, ...) {
    const size_t used = (size_t)snprintf(cause->text, sizeof cause->text, "%.4096s: ", path);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause->text + used, sizeof cause->text - used, format, arguments);
    va_end(arguments);
}

fits_status from_cfitsio(int status, const char *path, const char *meaning, fits_cause *cause) {
    if (status == 0)
        return FITS_OK;
    char text[FLEN_STATUS];
    fits_get_errstatus(status, text);
    return FITS_FAIL(status == MEMORY_ALLOCATION ? FITS_NO_RESOURCE : FITS_BAD_FILE, cause, path,
                     "%s (CFITSIO: %s)", meaning, text);
}

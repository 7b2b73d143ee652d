/* Takes the place of the whole library in a build without CFITSIO. */
#include "fits.h"

const bool fits_supported = false;

static fits_status without_cfitsio(fits_cause *cause) {
    *cause = (fits_cause){"FITS files need CFITSIO, and this program was built without it; install "
                          "it (Debian and Ubuntu: libcfitsio-dev zlib1g-dev) and build again"};
    return FITS_NO_RESOURCE;
}

fits_status map_file_open(const char *path, const map_request *request, map_file *files, int *count,
                          fits_cause *cause) {
    (void)path;
    (void)request;
    (void)files;
    *count = 0;
    return without_cfitsio(cause);
}

fits_status map_file_read(const map_file *file, double *values, fits_progress *progress,
                          fits_cause *cause) {
    (void)file;
    (void)values;
    (void)progress;
    return without_cfitsio(cause);
}

void map_file_close(map_file *file) {
    file->source = NULL;
}

fits_status beam_file_read(const char *path, int64_t lmax, double *values, fits_cause *cause) {
    (void)path;
    (void)lmax;
    (void)values;
    return without_cfitsio(cause);
}

fits_status map_file_write_reordered(FILE *out, const map_file *file, const map_request *request,
                                     bool nested, fits_cause *cause) {
    (void)out;
    (void)file;
    (void)request;
    (void)nested;
    return without_cfitsio(cause);
}

fits_status map_table_write(FILE *out, const map_table *table, fits_cause *cause) {
    (void)out;
    (void)table;
    return without_cfitsio(cause);
}

fits_status spectrum_table_write(FILE *out, const spectrum_table *table, fits_cause *cause) {
    (void)out;
    (void)table;
    return without_cfitsio(cause);
}

#include "fits.h"

#include "program/cli.h"

#include <fitsio.h>
#include <stdlib.h>
#include <string.h>

enum { FITS_BLOCK = 2880 };

static void write_comments(fitsfile *fits, const char *lines, int *status) {
    char *copy = format_text("%s", lines);
    char *rest = NULL;
    for (char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        fits_write_comment(fits, line, status);
    free(copy);
}

/* Built in memory, so that CFITSIO never sees the file's name. */
void spectrum_table_write(FILE *out, const spectrum_table *table) {
    size_t capacity = FITS_BLOCK;
    void *memory = allocate_zeroed(capacity, 1);
    char *creator = format_text("geodet %s", geodet_version());
    char *unit = format_text("%s", table->unit);
    fitsfile *fits = NULL;
    int status = 0;
    fits_create_memfile(&fits, &memory, &capacity, FITS_BLOCK, realloc, &status);
    fits_create_tbl(fits, BINARY_TBL, 0, 1, (char *[]){"TEMPERATURE"}, (char *[]){"1D"}, &unit,
                    "POWER SPECTRUM", &status);
    fits_write_key_str(fits, "CREATOR", creator, NULL, &status);
    fits_write_key_str(fits, "BACKEND", table->backend, "where the transform ran", &status);
    fits_write_key_lng(fits, "MAX-LPOL", table->lmax, "row l + 1 holds C(l)", &status);
    fits_write_key_lng(fits, "NSIDE", table->nside, "of the map", &status);
    fits_write_key_lng(fits, "NITERALM", table->iterations, "iterations of analysis", &status);
    fits_write_key_log(fits, "POLAR", 0, "no polarisation", &status);
    write_comments(fits, table->comments, &status);
    fits_write_col_dbl(fits, 1, 1, 1, table->lmax + 1, (double *)table->values, &status);

    LONGLONG end = 0;
    if (status == 0) {
        fits_flush_file(fits, &status);
        fits_get_hduaddrll(fits, NULL, NULL, &end, &status);
    }
    if (fits)
        fits_close_file(fits, &status);
    if (status != 0) {
        char text[FLEN_STATUS];
        fits_get_errstatus(status, text);
        die("cannot make a FITS table (CFITSIO: %s)", text);
    }
    fwrite(memory, 1, (size_t)end, out);
    free(unit);
    free(creator);
    free(memory);
}

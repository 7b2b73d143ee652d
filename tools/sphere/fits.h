/* HEALPix maps and spectra in FITS files. Each function dies on failure, naming the file. */
#ifndef GEODET_TOOLS_FITS_H
#define GEODET_TOOLS_FITS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { FITS_TEXT_BYTES = 81 };

/* False in a build without CFITSIO. */
extern const bool fits_supported;

typedef struct map_file {
    const char *path;
    int64_t nside;
    int64_t pixels;
    bool nested;
    bool partial;
    char column_name[FITS_TEXT_BYTES];
    char unit[FITS_TEXT_BYTES];
    const char *frame; /* "Galactic", "ecliptic" or "equatorial"; null if the header names none */

    void *handle;
    int column;
    int column_type;
    int64_t cell_length;
    int64_t stored_values;
    double bad_data;
} map_file;

/* Reads and checks the header, and that the data is all there. `column` is a name, or a number
 * from 1 that does not count a column of pixel numbers, or null for the first. */
map_file map_file_open(const char *path, const char *column);

/* Fills `pixels` values in RING order, with NaN where the file has none, and closes the file. */
void map_file_read(map_file *file, double *values);

typedef struct spectrum_table {
    const double *values;
    int64_t lmax;
    int64_t nside;
    int64_t iterations;
    const char *unit;
    const char *backend;
    const char *comments; /* lines, each ended by a newline */
} spectrum_table;

void spectrum_table_write(FILE *out, const spectrum_table *table);

#endif

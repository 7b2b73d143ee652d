/* HEALPix maps and spectra in FITS files. Nothing here prints or exits: a function that fails
 * returns a status, and writes the cause, which names the file. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { FITS_TEXT_BYTES = 81, FITS_LARGEST_NSIDE = 1 << 29, STOKES = 3 };

#define FITS_UNSEEN (-1.6375e30)

typedef enum fits_status {
    FITS_OK,
    FITS_BAD_FILE,    /* unreadable, damaged, or not what was asked for */
    FITS_NO_RESOURCE, /* such as memory, or CFITSIO itself */
    /* Another map_request can settle these. */
    FITS_NO_ORDERING,
    FITS_NO_POLARISATION,
    FITS_BAD_CHECKSUM
} fits_status;

typedef struct fits_cause {
    char text[8192];
} fits_cause;

/* False in a build without CFITSIO. */
extern const bool fits_supported;

/* All of it may be zero. */
typedef struct map_request {
    const char *hdu; /* an EXTNAME, or a number with 0 for the primary header */
    /* A name, or a number from 1 that does not count pixel numbers; in a sparse table, a band. If
     * polarised, it may also be the list "I,Q,U" or "Q,U". */
    const char *column;
    const char *ordering; /* stands for ORDERING where the headers have none */
    int64_t nside;        /* for a multi-order map, in place of its finest */
    bool polarised;
    bool ignore_checksum;
    bool is_mask; /* so a table of pixel numbers alone stands for 1 in those pixels */
} map_request;

/* How a table's rows find their pixels. */
typedef enum map_indexing {
    INDEXING_IMPLICIT,   /* all pixels, in order */
    INDEXING_EXPLICIT,   /* by a column of pixel numbers */
    INDEXING_LOCAL,      /* by a column that counts the pixels of a region */
    INDEXING_SPARSE,     /* by pixel and band; the rest of the region is 0 */
    INDEXING_MULTI_ORDER /* by NUNIQ cells of any size */
} map_indexing;

/* One map in a file. */
typedef struct map_file {
    const char *path;
    int64_t nside;
    int64_t pixels;
    bool nested;
    map_indexing indexing;
    char column_name[FITS_TEXT_BYTES];
    char unit[FITS_TEXT_BYTES];
    char coordinates[FITS_TEXT_BYTES]; /* as the header has it */
    char frame[FITS_TEXT_BYTES];       /* one word for each system; "" if it is unknown */
    char convention[FITS_TEXT_BYTES];  /* of polarisation, as the header has it */
    bool negated; /* it is a U in the IAU's convention, which reading brings to HEALPix's */
    bool is_q_or_u;

    /* The rest is the library's. */
    struct fits_source *source;
    int hdu; /* from 1, as in CFITSIO */
    int column;
    int pixel_column; /* 0 if there is none, as for the next two */
    int row_number_column;
    int band_column;
    int column_type;
    int64_t band;
    int64_t cell_length;
    int64_t stored_values;
    bool has_all_pixels; /* its pixel numbers are known by that alone */
    bool checks_sum;
} map_file;

/* Reads and checks the headers, and that the data is all there. It opens one map, or if polarised
 * either I, Q and U or only Q and U, which have one nside. Each must be closed. After a failure
 * none is open. */
fits_status map_file_open(const char *path, const map_request *request, map_file *files, int *count,
                          fits_cause *cause);

/* Is told the share that is done. */
typedef void fits_progress(double share);

/* Fills `pixels` values in RING order, with NaN where the file has none. `progress` may be null. */
fits_status map_file_read(const map_file *file, double *values, fits_progress *progress,
                          fits_cause *cause);

/* The description stays valid. Closing twice is allowed. */
void map_file_close(map_file *file);

/* Fills lmax + 1 values for each of T, E and B, from the file's first table. */
fits_status beam_file_read(const char *path, int64_t lmax, double *values, fits_cause *cause);

/* The writers give `out` a whole file or nothing. They do not look at the stream's own errors. */

/* Copies the whole file, with each of its maps in that order. */
fits_status map_file_write_reordered(FILE *out, const map_file *file, const map_request *request,
                                     bool nested, fits_cause *cause);

typedef struct map_table {
    const map_file *like; /* one for each column, which takes its name, unit, precision and order */
    int count;
    double *values; /* in RING order, with NaN for UNSEEN; writing spoils them */
    const char *backend;
    const char *comments; /* lines, each ended by a newline */
} map_table;

fits_status map_table_write(FILE *out, const map_table *table, fits_cause *cause);

typedef struct spectrum_table {
    const double *values; /* TT; or EE, BB and EB; or TT, EE, BB, TE, EB and TB */
    int count;
    int64_t rows;
    const double *multipoles; /* of each row; null if they count from 0 */
    int64_t lmax;
    int64_t nside;
    int64_t iterations;
    const char *unit;
    const char *backend;
    const char *comments; /* lines, each ended by a newline */
} spectrum_table;

fits_status spectrum_table_write(FILE *out, const spectrum_table *table, fits_cause *cause);

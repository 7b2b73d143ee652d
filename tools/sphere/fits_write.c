/* Files are built in memory, so that CFITSIO never sees their names. */
#include "fits.h"
#include "fits_source.h"
#include "orders.h"

#include "program/cli.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FITS_BLOCK = 2880, GROWTH = 1024 * FITS_BLOCK };

/* CFITSIO does nothing once `status` is set, so it is looked at only in the end. It keeps pointers
 * to the first two fields. */
typedef struct draft {
    void *memory;
    size_t capacity;
    fitsfile *fits;
    int status;
} draft;

static const draft *growing; /* the callback has no argument for it */

/* CFITSIO reads blocks that it has not written yet, and on a disk those would be zero. */
static void *grow_zeroed(void *memory, size_t bytes) {
    char *grown = realloc(memory, bytes);
    if (grown && bytes > growing->capacity)
        memset(grown + growing->capacity, 0, bytes - growing->capacity);
    return grown;
}

static void begin(draft *it) {
    *it = (draft){allocate_zeroed(FITS_BLOCK, 1), FITS_BLOCK, NULL, 0};
    growing = it;
    fits_create_memfile(&it->fits, &it->memory, &it->capacity, GROWTH, grow_zeroed, &it->status);
}

static void finish(draft *it, FILE *out) {
    LONGLONG end = 0;
    int last = 0;
    if (it->status == 0) {
        fits_flush_file(it->fits, &it->status);
        fits_get_num_hdus(it->fits, &last, &it->status);
        fits_movabs_hdu(it->fits, last, NULL, &it->status);
        fits_get_hduaddrll(it->fits, NULL, NULL, &end, &it->status);
    }
    if (it->fits)
        fits_close_file(it->fits, &it->status);
    if (it->status != 0) {
        char text[FLEN_STATUS];
        fits_get_errstatus(it->status, text);
        die("cannot make a FITS table (CFITSIO: %s)", text);
    }
    fwrite(it->memory, 1, (size_t)end, out);
    free(it->memory);
    growing = NULL;
}

static void write_origin(draft *it, const char *backend, const char *comments) {
    char *creator = format_text("geodet %s", geodet_version());
    fits_write_key_str(it->fits, "CREATOR", creator, NULL, &it->status);
    fits_write_key_str(it->fits, "BACKEND", backend, "where the transform ran", &it->status);
    free(creator);
    char *copy = format_text("%s", comments);
    char *rest = NULL;
    for (char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        fits_write_comment(it->fits, line, &it->status);
    free(copy);
}

void spectrum_table_write(FILE *out, const spectrum_table *table) {
    char *names[] = {"TEMPERATURE", "GRADIENT", "CURL", "G-T", "C-G", "C-T"};
    char *forms[COUNT_OF(names)];
    char *units[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        forms[i] = "1D";
        units[i] = (char *)table->unit;
    }
    draft it;
    begin(&it);
    fits_create_tbl(it.fits, BINARY_TBL, 0, table->count, names, forms, units, "POWER SPECTRUM",
                    &it.status);
    fits_write_key_lng(it.fits, "MAX-LPOL", table->lmax, "row l + 1 holds C(l)", &it.status);
    fits_write_key_lng(it.fits, "NSIDE", table->nside, "of the map", &it.status);
    fits_write_key_lng(it.fits, "NITERALM", table->iterations, "iterations of analysis",
                       &it.status);
    fits_write_key_log(it.fits, "POLAR", table->count > 1, "with polarisation", &it.status);
    write_origin(&it, table->backend, table->comments);
    for (int i = 0; i < table->count; i++)
        fits_write_col_dbl(it.fits, i + 1, 1, 1, table->lmax + 1,
                           (double *)table->values + i * (table->lmax + 1), &it.status);
    finish(&it, out);
}

static void write_pixels(draft *it, int column, const map_file *like, double *values) {
    for (int64_t pixel = 0; pixel < like->pixels; pixel++)
        values[pixel] = isnan(values[pixel]) ? FITS_UNSEEN : values[pixel];
    if (like->nested)
        change_order(values, sizeof *values, like->nside, true);
    fits_write_col_dbl(it->fits, column, 1, 1, like->pixels, values, &it->status);
}

void map_table_write(FILE *out, const map_table *table) {
    const map_file *first = table->like;
    char *names[STOKES];
    char *forms[STOKES];
    char *units[STOKES];
    for (int i = 0; i < table->count; i++) {
        names[i] = (char *)first[i].column_name;
        forms[i] = first[i].column_type == TFLOAT ? "1E" : "1D";
        units[i] = (char *)first[i].unit;
    }
    draft it;
    begin(&it);
    fits_create_tbl(it.fits, BINARY_TBL, first->pixels, table->count, names, forms, units, "MAP",
                    &it.status);
    const char *texts[][2] = {{"PIXTYPE", "HEALPIX"},
                              {"ORDERING", first->nested ? "NESTED" : "RING"},
                              {"INDXSCHM", "IMPLICIT"},
                              {"OBJECT", "FULLSKY"},
                              {"COORDSYS", first->coordinates},
                              {"POLCCONV", table->count == 1           ? ""
                                           : first[STOKES - 1].negated ? "IAU"
                                                                       : "COSMO"}};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (*texts[i][1])
            fits_write_key_str(it.fits, texts[i][0], texts[i][1], NULL, &it.status);
    fits_write_key_lng(it.fits, "NSIDE", first->nside, NULL, &it.status);
    fits_write_key_lng(it.fits, "FIRSTPIX", 0, NULL, &it.status);
    fits_write_key_lng(it.fits, "LASTPIX", first->pixels - 1, NULL, &it.status);
    fits_write_key_dbl(it.fits, "BAD_DATA", FITS_UNSEEN, -5, "UNSEEN", &it.status);
    write_origin(&it, table->backend, table->comments);
    for (int i = 0; i < table->count; i++)
        write_pixels(&it, i + 1, first, table->values + i * first->pixels);
    finish(&it, out);
}

static void renumber_column(draft *it, const map_file *file) {
    int64_t *pixels = allocate_zeroed((size_t)file->stored_values + 1, sizeof *pixels);
    int any_null = 0;
    fits_read_col(it->fits, TLONGLONG, 1, 1, 1, file->stored_values, &(LONGLONG){FITS_NULL_PIXEL},
                  pixels, &any_null, &it->status);
    for (int64_t i = 0; i < file->stored_values; i++)
        map_file_check_pixel(file, pixels[i]);
    renumber_pixels(pixels, file->stored_values, file->nside, !file->nested);
    fits_write_col(it->fits, TLONGLONG, 1, 1, 1, file->stored_values, pixels, &it->status);
    if (it->status == NUM_OVERFLOW)
        die("%s: the new pixel numbers do not fit in the type of its first column", file->path);
    free(pixels);
}

/* Moves the table's bytes, so that no value changes, whatever its type and scaling. */
static void permute_cells(draft *it, const map_file *file) {
    const int64_t rows = file->stored_values / file->cell_length;
    LONGLONG row_bytes = 0;
    int columns = 0;
    fits_read_key(it->fits, TLONGLONG, "NAXIS1", &row_bytes, NULL, &it->status);
    fits_get_num_cols(it->fits, &columns, &it->status);
    unsigned char *table = allocate_zeroed((size_t)rows, (size_t)row_bytes);
    fits_read_tblbytes(it->fits, 1, 1, rows * row_bytes, table, &it->status);
    if (file->cell_length == 1)
        change_order(table, row_bytes, file->nside, !file->nested);
    int64_t start = 0;
    for (int column = 1; column <= columns && file->cell_length > 1 && it->status == 0; column++) {
        int type = 0;
        LONGLONG length = 0;
        LONGLONG width = 0;
        fits_get_coltypell(it->fits, column, &type, &length, &width, &it->status);
        if (length != file->cell_length || type < 0 || type == TSTRING || type == TBIT)
            die("%s: column %d does not hold one number for each pixel", file->path, column);
        const size_t cell_bytes = (size_t)(length * width);
        unsigned char *cells = allocate_zeroed((size_t)rows, cell_bytes);
        for (int64_t row = 0; row < rows; row++)
            memcpy(cells + (size_t)row * cell_bytes, table + row * row_bytes + start, cell_bytes);
        change_order(cells, width, file->nside, !file->nested);
        for (int64_t row = 0; row < rows; row++)
            memcpy(table + row * row_bytes + start, cells + (size_t)row * cell_bytes, cell_bytes);
        free(cells);
        start += length * width;
    }
    fits_write_tblbytes(it->fits, 1, 1, rows * row_bytes, table, &it->status);
    free(table);
}

void map_file_write_reordered(FILE *out, map_file *file, bool nested) {
    fits_source_check_units(file->source);
    map_file_check_sum(file);
    draft it;
    begin(&it);
    int position = 0;
    fits_get_hdu_num(fits_source_table(file->source), &position);
    fits_copy_file(fits_source_table(file->source), it.fits, 1, 1, 1, &it.status);
    fits_movabs_hdu(it.fits, position, NULL, &it.status);
    if (it.status == 0 && nested != file->nested && file->stored_values > 0)
        (file->partial ? renumber_column : permute_cells)(&it, file);
    fits_update_key_str(it.fits, "ORDERING", nested ? "NESTED" : "RING", NULL, &it.status);
    fits_write_chksum(it.fits, &it.status);
    finish(&it, out);
    map_file_close(file);
}

#include "table.h"

#include "failure.h"
#include "source.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NULL_TRUTH = 127 };

bool own_keyword(const map_file *file, const char *key, char text[FITS_TEXT_BYTES]) {
    int status = 0;
    if (fits_read_key(source_fits(file->source), TSTRING, key, text, NULL, &status) != 0)
        *text = '\0';
    const char *start = text + strspn(text, " ");
    memmove(text, start, strlen(start) + 1);
    return *text;
}

bool keyword(const map_file *file, const char *key, char text[FITS_TEXT_BYTES]) {
    char inherits[FITS_TEXT_BYTES];
    if (own_keyword(file, key, text) ||
        (own_keyword(file, "INHERIT", inherits) && !strcmp(inherits, "F")))
        return *text;
    fitsfile *fits = source_fits(file->source);
    int hdu = 0;
    int status = 0;
    fits_get_hdu_num(fits, &hdu);
    if (fits_movabs_hdu(fits, 1, NULL, &status) == 0)
        own_keyword(file, key, text);
    fits_movabs_hdu(fits, hdu, NULL, &status);
    return *text;
}

/* FITS also writes an exponent with a D. */
static double parse_number(char *text) {
    char *exponent = strpbrk(text, "Dd");
    if (exponent)
        *exponent = 'E';
    char *end = NULL;
    const double number = strtod(text, &end);
    return *end ? NAN : number;
}

double keyword_number(const map_file *file, const char *key, double otherwise) {
    char text[FITS_TEXT_BYTES];
    return keyword(file, key, text) ? parse_number(text) : otherwise;
}

bool column_keyword(const map_file *file, const char *stem, int column,
                    char text[FITS_TEXT_BYTES]) {
    char key[FLEN_KEYWORD];
    snprintf(key, sizeof key, "%s%d", stem, column);
    return own_keyword(file, key, text);
}

double column_number(const map_file *file, const char *stem, int column, double otherwise) {
    char text[FITS_TEXT_BYTES];
    return column_keyword(file, stem, column, text) ? parse_number(text) : otherwise;
}

int column_count(const map_file *file) {
    int columns = 0;
    int status = 0;
    return fits_get_num_cols(source_fits(file->source), &columns, &status) ? 0 : columns;
}

int64_t row_count(const map_file *file) {
    LONGLONG rows = 0;
    int status = 0;
    return fits_get_num_rowsll(source_fits(file->source), &rows, &status) ? 0 : rows;
}

int column_named(const map_file *file, const char *name) {
    char text[FITS_TEXT_BYTES];
    for (int column = 1; column <= column_count(file); column++)
        if (column_keyword(file, "TTYPE", column, text) && !strcasecmp(text, name))
            return column;
    return 0;
}

column_form form_of(const map_file *file, int column) {
    int type = 0;
    int status = 0;
    LONGLONG length = 0;
    LONGLONG width = 0; /* for an ASCII table, CFITSIO writes it even through a null pointer */
    fits_get_coltypell(source_fits(file->source), column, &type, &length, &width, &status);
    return status ? (column_form){0} : (column_form){type, length};
}

bool is_integer_type(int type) {
    return type == TBYTE || type == TSHORT || type == TLONG || type == TLONGLONG;
}

static fits_status read_cells(const map_file *file, int column, int type, int64_t first,
                              int64_t count, void *null_value, void *cells, fits_cause *cause) {
    if (count == 0)
        return FITS_OK;
    int any_null = 0;
    int status = 0;
    fits_read_col(source_fits(file->source), type, column, first / file->cell_length + 1,
                  first % file->cell_length + 1, count, null_value, cells, &any_null, &status);
    return from_cfitsio(status, file->path, "cannot read the pixels", cause);
}

fits_status read_numbers(const map_file *file, int column, int64_t first, int64_t count,
                         int64_t *numbers, fits_cause *cause) {
    return read_cells(file, column, TLONGLONG, first, count, &(LONGLONG){NULL_NUMBER}, numbers,
                      cause);
}

static fits_status read_truths(const map_file *file, int64_t first, int64_t count, double *values,
                               fits_cause *cause) {
    char *truths = calloc((size_t)count + 1, 1);
    if (!truths)
        return NO_MEMORY(cause, file->path);
    const fits_status status =
        read_cells(file, file->column, TLOGICAL, first, count, &(char){NULL_TRUTH}, truths, cause);
    for (int64_t i = 0; i < count; i++)
        values[i] = truths[i] == NULL_TRUTH ? (double)NAN : truths[i] != 0;
    free(truths);
    return status;
}

/* The marks have often been through float32. */
static bool is_near(double value, double mark) {
    return isfinite(mark) && fabs(value - mark) <= 1e-6 * fabs(mark);
}

fits_status read_values(const map_file *file, int64_t first, int64_t count, double *values,
                        fits_cause *cause) {
    if (file->column == file->pixel_column) {
        for (int64_t i = 0; i < count; i++)
            values[i] = 1;
        return FITS_OK;
    }
    if (file->column_type == TLOGICAL)
        return read_truths(file, first, count, values, cause);
    /* Given a null value for binary floats, CFITSIO would hide infinities behind it. Given none for
     * text, it would leave a null cell's element unwritten. */
    int kind = BINARY_TBL;
    int status = 0;
    fits_get_hdu_type(source_fits(file->source), &kind, &status);
    const bool whole = is_integer_type(file->column_type);
    FITS_TRY(read_cells(file, file->column, TDOUBLE, first, count,
                        kind == ASCII_TBL || whole ? &(double){NAN} : NULL, values, cause));
    /* Some writers scale a float's mark with the values, and others store it as it is. */
    const double scale = whole ? 1 : column_number(file, "TSCAL", file->column, 1);
    const double zero = whole ? 0 : column_number(file, "TZERO", file->column, 0);
    const bool scaled = scale != 1 || zero != 0;
    const double bad_data = keyword_number(file, "BAD_DATA", FITS_UNSEEN);
    for (int64_t i = 0; i < count; i++) {
        const double stored = scaled ? (values[i] - zero) / scale : values[i];
        if (is_near(values[i], FITS_UNSEEN) || is_near(values[i], bad_data) ||
            is_near(stored, FITS_UNSEEN) || is_near(stored, bad_data))
            values[i] = NAN;
        else if (file->negated)
            values[i] = -values[i];
    }
    return FITS_OK;
}

fits_status check_data_sum(const map_file *file, fits_cause *cause) {
    char sum[FITS_TEXT_BYTES];
    if (!file->checks_sum || !own_keyword(file, "DATASUM", sum))
        return FITS_OK;
    int data = 0;
    int header = 0;
    int status = 0;
    FITS_TRY(from_cfitsio(fits_verify_chksum(source_fits(file->source), &data, &header, &status),
                          file->path, "cannot read the pixels", cause));
    if (data < 0)
        return FITS_FAIL(FITS_BAD_CHECKSUM, cause, file->path,
                         "the pixels do not match DATASUM, so they changed after it was written");
    return FITS_OK;
}

fits_status check_pixel(const map_file *file, int64_t pixel, fits_cause *cause) {
    if (pixel < 0 || pixel >= file->pixels)
        return BAD_FILE(cause, file->path,
                        "pixel number %" PRId64 " is outside a map of nside %" PRId64, pixel,
                        file->nside);
    return FITS_OK;
}

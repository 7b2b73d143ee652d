/* The keywords and cells of the file's current HDU. */
#pragma once

#include "fits.h"

enum { NULL_NUMBER = -1 }; /* what a null pixel or band number is read as, and then refused as */

/* "" if the key is absent. Both return whether there is any text. */
bool own_keyword(const map_file *file, const char *key, char text[FITS_TEXT_BYTES]);

/* The table's own, or else the primary header's. */
bool keyword(const map_file *file, const char *key, char text[FITS_TEXT_BYTES]);

/* The same as a number: `otherwise` if it is absent, and NaN if it is no number. */
double keyword_number(const map_file *file, const char *key, double otherwise);

/* Such as TTYPE3. */
bool column_keyword(const map_file *file, const char *stem, int column, char text[FITS_TEXT_BYTES]);
double column_number(const map_file *file, const char *stem, int column, double otherwise);

/* These are 0 for an image. */
int column_count(const map_file *file);
int64_t row_count(const map_file *file);

/* The first of that name, in any case; 0 if there is none. */
int column_named(const map_file *file, const char *name);

typedef struct column_form {
    int type;       /* CFITSIO's code; 0 if there is no such column */
    int64_t length; /* of a cell */
} column_form;

column_form form_of(const map_file *file, int column);
bool is_integer_type(int type);

/* Elements of a column whose cells are as long as the map's, counted across the rows. */
fits_status read_numbers(const map_file *file, int column, int64_t first, int64_t count,
                         int64_t *numbers, fits_cause *cause);

/* Those of the map's column, with NaN for each mark of a missing value, and U's sign settled.
 * If that column is the pixel numbers, they are 1. */
fits_status read_values(const map_file *file, int64_t first, int64_t count, double *values,
                        fits_cause *cause);

fits_status check_data_sum(const map_file *file, fits_cause *cause);

fits_status check_pixel(const map_file *file, int64_t pixel, fits_cause *cause);

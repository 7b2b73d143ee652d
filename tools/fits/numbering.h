/* Columns that number the rows, as their values show whatever their names say. */
#pragma once

#include "fits.h"

enum { NOT_NUMBERING = -1 };

/* The nside whose pixels are as many as the column's values; 0 if there is none. */
int64_t nside_of_column(const map_file *file, int column);

/* For a column of a whole sky: `base` is 0 if it holds 0 to N - 1 in any order, 1 if it holds 1 to
 * N, and else NOT_NUMBERING. */
fits_status find_numbering(const map_file *file, int column, int *base, fits_cause *cause);

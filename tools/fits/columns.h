/* Which columns of the current table hold what. */
#pragma once

#include "names.h"

/* The first with that meaning; 0 if there is none. */
int column_meaning_first(const map_file *file, column_meaning meaning);

/* The first that holds no pixel or row numbers, if its name says nothing; else 0. */
int unnamed_first_column(const map_file *file);

/* The column that map_request describes, among those that hold no pixel numbers. */
fits_status choose_column(const map_file *file, const char *wanted, int *column, fits_cause *cause);

/* The columns of I, Q and U. That of I may be 0. */
fits_status choose_stokes(const map_file *file, const char *wanted, int columns[STOKES],
                          fits_cause *cause);

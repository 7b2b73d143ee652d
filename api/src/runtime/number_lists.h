/* Offsets and other numbers that the core checks on the host. */
#pragma once

#include "array.h"

/* Host copies of offsets, which free themselves together. */
enum { MOST_NUMBER_LISTS = 3 };

typedef struct number_lists {
    void *stream; /* the caller's */
    int count;
    void *lists[MOST_NUMBER_LISTS];
} number_lists;

geodet_status number_lists_open(const geodet_call *call, number_lists *lists, spi_error *error);
void number_lists_free(number_lists *lists);

/* A new list of `count` numbers, read from an int32 or int64 array of that length if there is one.
 */
geodet_status number_lists_add(number_lists *lists, const geodet_array *array, const char *name,
                               int64_t count, int64_t **list, spi_error *error);

/* The same from a float32 or float64 array, which there must be. */
geodet_status number_lists_add_reals(number_lists *lists, const geodet_array *array,
                                     const char *name, int64_t count, double **list,
                                     spi_error *error);

geodet_status index_expect_dtype(const geodet_array *index, const char *name, spi_error *error);

/* Fails unless `parts` + 1 offsets rise from 0 to `end`, which is how many `units` `what` has. */
geodet_status offsets_check(const int64_t *offsets, int64_t parts, const char *name, int64_t end,
                            const char *what, const char *units, spi_error *error);

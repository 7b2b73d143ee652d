/* Checks on array descriptors. Each message calls the array by `name`. */
#pragma once

#include "error.h"

#include <stdbool.h>

typedef struct shape {
    int64_t ndim;
    int64_t length[GEODET_MAX_DIMS + 1]; /* an expected shape can be one too long to exist */
} shape;

/* The real dtype that a complex one is made of; any other dtype is its own. */
geodet_dtype dtype_real(geodet_dtype dtype);
geodet_dtype dtype_complex(geodet_dtype precision);
bool dtype_is_reducible(geodet_dtype dtype); /* real or integer */
geodet_status dtype_expect_precision(geodet_dtype dtype, const char *name, spi_error *error);

/* Real number `index` of host memory of that precision. */
static inline double real_at(const void *data, geodet_dtype precision, int64_t index) {
    return precision == GEODET_FLOAT32 ? ((const float *)data)[index]
                                       : ((const double *)data)[index];
}

static inline void set_real(void *data, geodet_dtype precision, int64_t index, double value) {
    if (precision == GEODET_FLOAT32)
        ((float *)data)[index] = (float)value;
    else
        ((double *)data)[index] = value;
}

/* Checks all but `data`, and gives the size. */
geodet_status array_measure(const geodet_array *array, const char *name, int64_t *bytes,
                            spi_error *error);
/* Checks `data` too. */
geodet_status array_check(const geodet_array *array, const char *name, int64_t *bytes,
                          spi_error *error);

/* And its dtype and shape. */
geodet_status array_expect(const geodet_array *array, const char *name, geodet_dtype dtype,
                           const shape *expected, spi_error *error);

/* The rest take arrays that passed those checks. */

geodet_status array_expect_dtype(const geodet_array *array, const char *name, geodet_dtype dtype,
                                 spi_error *error);
bool array_has_shape(const geodet_array *array, const shape *expected);
geodet_status array_expect_shape(const geodet_array *array, const char *name, const shape *expected,
                                 spi_error *error);

/* The array's shape without its last `dropped` axes, or without any if it has fewer. */
shape array_leading(const geodet_array *array, int64_t dropped);
shape shape_with(shape leading, int64_t length);
int64_t shape_count(const shape *of);

bool bytes_overlap(const void *a, int64_t a_bytes, const void *b, int64_t b_bytes);

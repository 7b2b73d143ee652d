#include "array.h"

const char *geodet_dtype_name(geodet_dtype dtype) {
    switch (dtype) {
    case GEODET_FLOAT32:
        return "float32";
    case GEODET_FLOAT64:
        return "float64";
    case GEODET_COMPLEX64:
        return "complex64";
    case GEODET_COMPLEX128:
        return "complex128";
    case GEODET_BOOL:
        return "bool";
    case GEODET_FLOAT16:
        return "float16";
    case GEODET_BFLOAT16:
        return "bfloat16";
    case GEODET_INT32:
        return "int32";
    case GEODET_INT64:
        return "int64";
    }
    return "unknown";
}

int64_t geodet_dtype_bytes(geodet_dtype dtype) {
    switch (dtype) {
    case GEODET_BOOL:
        return 1;
    case GEODET_FLOAT16:
    case GEODET_BFLOAT16:
        return 2;
    case GEODET_FLOAT32:
    case GEODET_INT32:
        return 4;
    case GEODET_INT64:
    case GEODET_FLOAT64:
    case GEODET_COMPLEX64:
        return 8;
    case GEODET_COMPLEX128:
        return 16;
    }
    return 0;
}

geodet_dtype dtype_real(geodet_dtype dtype) {
    if (dtype == GEODET_COMPLEX64)
        return GEODET_FLOAT32;
    return dtype == GEODET_COMPLEX128 ? GEODET_FLOAT64 : dtype;
}

geodet_dtype dtype_complex(geodet_dtype precision) {
    return precision == GEODET_FLOAT32 ? GEODET_COMPLEX64 : GEODET_COMPLEX128;
}

bool dtype_is_reducible(geodet_dtype dtype) {
    return geodet_dtype_bytes(dtype) > 0 && dtype != GEODET_BOOL && dtype_real(dtype) == dtype;
}

geodet_status dtype_expect_precision(geodet_dtype dtype, const char *name, spi_error *error) {
    if (dtype == GEODET_FLOAT32 || dtype == GEODET_FLOAT64)
        return GEODET_OK;
    return FAIL_ARGUMENT(error, "%s is %s, expected float32 or float64", name,
                         geodet_dtype_name(dtype));
}

static void append_shape(spi_error *error, int64_t ndim, const int64_t *length) {
    error_append(error, "[");
    for (int64_t axis = 0; axis < ndim; axis++)
        error_append(error, "%s%" PRId64, axis ? ", " : "", length[axis]);
    error_append(error, "]");
}

static void say_shape(const geodet_array *array, const char *name, spi_error *error) {
    error->message[0] = '\0';
    error_append(error, "%s has shape ", name);
    append_shape(error, array->ndim, array->shape);
}

geodet_status array_measure(const geodet_array *array, const char *name, int64_t *bytes,
                            spi_error *error) {
    if (!array)
        return FAIL_ARGUMENT(error, "%s is null", name);
    int64_t size = geodet_dtype_bytes(array->dtype);
    if (size == 0)
        return FAIL_ARGUMENT(error, "%s has dtype %d, expected a geodet_dtype", name,
                             (int)array->dtype);
    if (array->device < GEODET_HOST)
        return FAIL_ARGUMENT(error, "%s has device %d, expected GEODET_HOST or a CUDA ordinal",
                             name, array->device);
    if (array->ndim < 0 || array->ndim > GEODET_MAX_DIMS)
        return FAIL_ARGUMENT(error, "%s has ndim %" PRId64 ", expected 0 to %d", name, array->ndim,
                             GEODET_MAX_DIMS);
    /* Zeros stay out of the product, so that no part of a legal shape overflows either. */
    bool empty = false;
    for (int64_t axis = 0; axis < array->ndim; axis++) {
        const int64_t length = array->shape[axis];
        if (length < 0) {
            say_shape(array, name, error);
            error_append(error, ", expected no negative length");
            return GEODET_ERROR_ARGUMENT;
        }
        if (length == 0) {
            empty = true;
        } else if (__builtin_mul_overflow(size, length, &size)) {
            say_shape(array, name, error);
            error_append(error, ", whose size in bytes overflows 64 bits");
            return GEODET_ERROR_MEMORY;
        }
    }
    *bytes = empty ? 0 : size;
    return GEODET_OK;
}

geodet_status array_check(const geodet_array *array, const char *name, int64_t *bytes,
                          spi_error *error) {
    SPI_TRY(array_measure(array, name, bytes, error));
    if (*bytes == 0)
        return GEODET_OK;
    if (!array->data)
        return FAIL_ARGUMENT(error, "%s has null data, expected %" PRId64 " bytes", name, *bytes);
    const int64_t alignment =
        geodet_dtype_bytes(array->device == GEODET_HOST ? dtype_real(array->dtype) : array->dtype);
    if ((uintptr_t)array->data & (uintptr_t)(alignment - 1))
        return FAIL_ARGUMENT(error, "%s has data at %p, expected it aligned to %" PRId64 " bytes",
                             name, array->data, alignment);
    return GEODET_OK;
}

geodet_status array_expect_dtype(const geodet_array *array, const char *name, geodet_dtype dtype,
                                 spi_error *error) {
    if (array->dtype == dtype)
        return GEODET_OK;
    return FAIL_ARGUMENT(error, "%s has dtype %s, expected %s", name,
                         geodet_dtype_name(array->dtype), geodet_dtype_name(dtype));
}

bool array_has_shape(const geodet_array *array, const shape *expected) {
    if (array->ndim != expected->ndim)
        return false;
    for (int64_t axis = 0; axis < array->ndim; axis++)
        if (array->shape[axis] != expected->length[axis])
            return false;
    return true;
}

geodet_status array_expect_shape(const geodet_array *array, const char *name, const shape *expected,
                                 spi_error *error) {
    if (array_has_shape(array, expected))
        return GEODET_OK;
    say_shape(array, name, error);
    error_append(error, ", expected ");
    append_shape(error, expected->ndim, expected->length);
    return GEODET_ERROR_ARGUMENT;
}

shape array_leading(const geodet_array *array, int64_t dropped) {
    shape leading = {.ndim = array->ndim > dropped ? array->ndim - dropped : 0};
    for (int64_t axis = 0; axis < leading.ndim; axis++)
        leading.length[axis] = array->shape[axis];
    return leading;
}

shape shape_with(shape leading, int64_t length) {
    leading.length[leading.ndim++] = length;
    return leading;
}

int64_t shape_count(const shape *of) {
    int64_t count = 1;
    for (int64_t axis = 0; axis < of->ndim; axis++)
        count *= of->length[axis];
    return count;
}

bool bytes_overlap(const void *a, int64_t a_bytes, const void *b, int64_t b_bytes) {
    const uintptr_t from_a = (uintptr_t)b - (uintptr_t)a;
    const uintptr_t from_b = (uintptr_t)a - (uintptr_t)b;
    return a_bytes > 0 && b_bytes > 0 &&
           (from_a < (uintptr_t)a_bytes || from_b < (uintptr_t)b_bytes);
}

geodet_status array_expect(const geodet_array *array, const char *name, geodet_dtype dtype,
                           const shape *expected, spi_error *error) {
    int64_t bytes = 0;
    SPI_TRY(array_check(array, name, &bytes, error));
    SPI_TRY(array_expect_dtype(array, name, dtype, error));
    return array_expect_shape(array, name, expected, error);
}

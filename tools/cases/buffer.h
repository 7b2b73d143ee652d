/* Arrays for cases: on any device, and misaligned on request. */
#pragma once

#include <geodet/geodet.h>

#include <stdbool.h>

typedef struct case_buffer {
    geodet_array array;
    geodet_array storage;
} case_buffer;

/* Gives memory to `shape`, whose data is ignored. If `unaligned`, it has only the alignment that
 * the library demands. */
geodet_status buffer_allocate(case_buffer *buffer, geodet_array shape, bool unaligned);

/* Host memory like `buffer`, to fill and then pass to buffer_upload. */
geodet_status buffer_stage(const case_buffer *buffer, geodet_array *staged);

/* Frees `staged`, if it was a copy. */
geodet_status buffer_upload(const case_buffer *buffer, geodet_array *staged, void *stream);

/* A zeroed buffer is allowed. */
void buffer_free(case_buffer *buffer);

int64_t array_elements(const geodet_array *array);

/* 0 for a zeroed array. */
int64_t array_bytes(const geodet_array *array);

/* One item along the first axis. Not a copy. */
geodet_array array_item(const geodet_array *array, int64_t index);

/* Real numbers in one element: 2 if it is complex, else 1. */
int64_t dtype_parts(geodet_dtype dtype);

/* The index-th real number of a host array of float32, float64 or their complex dtypes. */
static inline double array_get(const geodet_array *array, int64_t index) {
    const bool single = array->dtype == GEODET_FLOAT32 || array->dtype == GEODET_COMPLEX64;
    return single ? ((float *)array->data)[index] : ((double *)array->data)[index];
}

static inline void array_set(const geodet_array *array, int64_t index, double value) {
    if (array->dtype == GEODET_FLOAT32 || array->dtype == GEODET_COMPLEX64)
        ((float *)array->data)[index] = (float)value;
    else
        ((double *)array->data)[index] = value;
}

/* For a host array of int32 or int64. */
static inline void array_set_integer(const geodet_array *array, int64_t at, int64_t number) {
    if (array->dtype == GEODET_INT64)
        ((int64_t *)array->data)[at] = number;
    else
        ((int32_t *)array->data)[at] = (int32_t)number;
}

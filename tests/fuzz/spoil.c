#include "spoil.h"

#include "cases/buffer.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BLOCKS = 128, MOST_ARRAYS = 24, MOST_BYTES = 1 << 20, MOST_AXES = 65536 };

static const uint8_t *next;
static const uint8_t *end_of_input;
static void *blocks[MOST_BLOCKS];
static int block_count;

static struct array_copy {
    geodet_array first;
    char *data;
    char *before; /* what `data` held when the call began */
    size_t bytes;
} arrays[MOST_ARRAYS];
static int array_count;

/* Changes that all of a call's arrays share, so that it may still be accepted. */
static struct {
    int64_t extent, new_extent;
    geodet_dtype dtype, new_dtype;
} swap;

void spoil_begin(const uint8_t *data, size_t size) {
    next = data;
    end_of_input = data + size;
}

int pick(int limit) {
    return (next < end_of_input ? *next++ : 0) % limit;
}

/* Mostly small, and often beside the right value or far from it. */
static int64_t number(int64_t right) {
    const int64_t odd[] = {-1,        -2,        right - 1, right + (right < INT64_MAX),
                           INT32_MAX, INT32_MIN, 1LL << 31, (1LL << 32) + 1,
                           1LL << 40, 1LL << 61, INT64_MAX, INT64_MIN};
    return pick(2) ? pick(12) : odd[pick(12)];
}

/* A count that is small or out of range, never merely slow. */
static int64_t extent(int64_t right) {
    const int64_t value = number(right);
    return value > right + 12 ? INT64_MAX - pick(2) : value;
}

static double real_number(void) {
    static const double odd[] = {NAN,     INFINITY, -INFINITY, -0.0,         DBL_MAX, -DBL_MAX,
                                 FLT_MAX, -FLT_MAX, FLT_MIN,   DBL_TRUE_MIN, 1e-200,  M_PI};
    return pick(2) ? 0.5 * pick(16) - 1 : odd[pick(12)];
}

/* It lasts until spoil_end. A short source is repeated. */
static void *copy_of(const void *source, size_t source_bytes, size_t bytes) {
    INSIST(block_count < MOST_BLOCKS);
    char *copy = blocks[block_count++] = allocate_zeroed(bytes, 1);
    for (size_t at = 0; source_bytes && at < bytes; at += source_bytes)
        memcpy(copy + at, source, bytes - at < source_bytes ? bytes - at : source_bytes);
    return copy;
}

/* 0 for a shape that is malformed or overflows. */
static size_t bytes_of(const geodet_array *array) {
    int64_t bytes = geodet_dtype_bytes(array->dtype);
    for (int64_t axis = 0; array->ndim <= GEODET_MAX_DIMS && axis < array->ndim; axis++)
        if (array->shape[axis] < 0 || __builtin_mul_overflow(bytes, array->shape[axis], &bytes))
            return 0;
    return (size_t)bytes;
}

static void spoil_values(const geodet_array *array, size_t bytes) {
    const int64_t width = geodet_dtype_bytes(array->dtype) / dtype_parts(array->dtype);
    const int64_t count = bytes ? (int64_t)bytes / width : 0;
    for (int changes = pick(2) ? 1 : pick(40); count && changes > 0; changes--) {
        const int64_t at = pick(256) * count / 256;
        if (array->dtype == GEODET_INT32 || array->dtype == GEODET_INT64)
            array_set_integer(array, at, number(count));
        else if (width >= 4)
            array_set(array, at, real_number());
        else
            ((uint8_t *)array->data)[at * width + width - 1] = (uint8_t)pick(256);
    }
}

/* False if it is to be left out. */
static bool spoil_array(geodet_array *array) {
    enum { DTYPE, NDIM, STEP, EXTENT, DEVICE, NO_DATA, MISALIGNED, ABSENT, VALUES };
    const geodet_array first = *array;
    const int how = 63 - pick(64);
    for (int64_t axis = 0; axis < array->ndim; axis++)
        array->shape[axis] = first.shape[axis] == swap.extent ? swap.new_extent : first.shape[axis];
    array->dtype = how == DTYPE                ? (geodet_dtype)number(11)
                   : first.dtype == swap.dtype ? swap.new_dtype
                                               : first.dtype;
    array->ndim = how == NDIM ? number(GEODET_MAX_DIMS) : first.ndim;
    array->device = how != DEVICE ? first.device : pick(2) ? -2 : 99;
    if (how == STEP || how == EXTENT) {
        const int axis = pick(3);
        array->shape[axis] = how == STEP ? first.shape[axis] + 2L * pick(2) - 1 : number(3);
    }
    const size_t bytes = bytes_of(array);
    if (how == ABSENT || bytes > MOST_BYTES) {
        *array = (geodet_array){0};
        return false;
    }
    array->data = copy_of(first.data, bytes_of(&first), bytes + (how == MISALIGNED));
    if (how >= VALUES && how < 3 * VALUES)
        spoil_values(array, bytes);
    INSIST(array_count < MOST_ARRAYS);
    arrays[array_count++] =
        (struct array_copy){first, array->data, copy_of(array->data, bytes, bytes), bytes};
    array->data = how == NO_DATA ? NULL : (char *)array->data + (how == MISALIGNED);
    return true;
}

/* Its copy is packed. Then a column may go, or the stride be too short or overflow. */
static void spoil_tile(geodet_tile *tile) {
    (void)spoil_array(&tile->array);
    tile->row_stride = tile->array.ndim == 2 ? tile->array.shape[1] : 0;
    const int how = pick(32);
    if (how == 31 && tile->row_stride > 0)
        tile->array.shape[1]--;
    if (how == 30)
        tile->row_stride = tile->array.shape[0] > 1 && pick(2) ? INT64_MAX : -1;
}

static void spoil_number(const call_argument *given) {
    const bool is_count = strstr(" segments iterations rings longitudes ", given->name);
    if (strcmp(given->type, "double") == 0) {
        *(double *)given->value = real_number();
    } else if (strcmp(given->type, "int64_t") == 0) {
        int64_t *value = given->value;
        /* Nothing can tell that a list is shorter than its count. */
        *value = strcmp(given->name, "count") == 0        ? *value - pick(3)
                 : strcmp(given->name, "iterations") == 0 ? pick(5) - 2
                 : is_count                               ? extent(*value)
                                                          : number(*value);
    } else if (strcmp(given->type, "int32_t") == 0 || strncmp(given->type, "geodet_", 7) == 0) {
        *(int32_t *)given->value = (int32_t)number(*(int32_t *)given->value); /* or an enum */
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): a struct's fields are spoiled as arguments are */
static void spoil(const call_argument *given, size_t tiles) {
    void **pointer = given->value;
    if (!strchr(given->type, '*')) {
        if (pick(256) >= 216)
            spoil_number(given);
    } else if (!*pointer) {
        return;
    } else if (strcmp(given->type, "const geodet_array *") == 0) {
        *pointer = copy_of(*pointer, sizeof(geodet_array), sizeof(geodet_array));
        *pointer = spoil_array(*pointer) ? *pointer : NULL;
    } else if (strcmp(given->type, "const geodet_tile *") == 0) {
        const size_t bytes = (strcmp(given->name, "tiles") == 0 ? tiles : 1) * sizeof(geodet_tile);
        *pointer = copy_of(*pointer, bytes, bytes);
        spoil_tile(*pointer);
    } else if (strcmp(given->type, "const int32_t *") == 0) {
        *pointer = copy_of(*pointer, tiles * sizeof(int32_t), tiles * sizeof(int32_t));
        spoil(&(call_argument){"int32_t", given->name, *pointer}, 0);
    } else if (strcmp(given->type, "const geodet_call *") == 0) {
        *pointer = NULL; /* the workspace was for other sizes */
    } else {
        for (const struct_field *field = struct_fields; field->owner; field++) {
            if (strcmp(field->owner, given->type) != 0)
                continue;
            if (field->offset == 0)
                *pointer = copy_of(*pointer, field->owner_bytes, field->owner_bytes);
            spoil(&(call_argument){field->type, field->name, (char *)*pointer + field->offset}, 0);
        }
    }
}

/* Nothing can tell that a list is shorter than the points' dimensions, so it serves any number. */
static void spoil_per_axis(const call_argument *given) {
    void **pointer = given->value;
    if (!*pointer)
        return;
    *pointer = copy_of(*pointer, sizeof(double), MOST_AXES * sizeof(double));
    spoil(&(call_argument){"double", given->name, *pointer}, 0);
}

void spoil_arguments(const library_call *call) {
    swap.extent = pick(2) ? -1 : pick(17);
    swap.new_extent = number(swap.extent);
    swap.dtype = (geodet_dtype)pick(48);
    swap.new_dtype = (geodet_dtype)pick(11);
    const int64_t *count = argument_named(call, "count");
    const size_t tiles = count ? (size_t)*count : 1;
    const bool has_axes = argument_named(call, "voxel_offsets");
    for (int i = 0; i < call->count; i++) {
        if (has_axes && strcmp(call->arguments[i].type, "const double *") == 0)
            spoil_per_axis(&call->arguments[i]);
        else
            spoil(&call->arguments[i], tiles);
    }
}

bool spoiled_arrays_are_untouched(void) {
    for (const struct array_copy *copy = arrays; copy < arrays + array_count; copy++)
        if (memcmp(copy->data, copy->before, copy->bytes) != 0)
            return false;
    return true;
}

void spoil_end(void) {
    for (const struct array_copy *copy = arrays; copy < arrays + array_count; copy++)
        if (copy->bytes == bytes_of(&copy->first) &&
            memcmp(copy->data, copy->before, copy->bytes) != 0)
            memcpy(copy->first.data, copy->data, copy->bytes);
    array_count = 0;
    while (block_count > 0)
        free(blocks[--block_count]);
}

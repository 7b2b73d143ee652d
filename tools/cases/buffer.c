#include "buffer.h"

int64_t array_elements(const geodet_array *array) {
    int64_t elements = 1;
    for (int64_t axis = 0; axis < array->ndim; axis++)
        if (__builtin_mul_overflow(elements, array->shape[axis], &elements))
            return INT64_MAX;
    return elements;
}

int64_t array_bytes(const geodet_array *array) {
    return array_elements(array) * geodet_dtype_bytes(array->dtype);
}

geodet_array array_item(const geodet_array *array, int64_t index) {
    geodet_array item = {NULL, array->dtype, array->device, array->ndim - 1, {0}};
    for (int64_t axis = 0; axis < item.ndim; axis++)
        item.shape[axis] = array->shape[axis + 1];
    if (array->data)
        item.data = (char *)array->data + index * array_bytes(&item);
    return item;
}

int64_t dtype_parts(geodet_dtype dtype) {
    return dtype == GEODET_COMPLEX64 || dtype == GEODET_COMPLEX128 ? 2 : 1;
}

geodet_status buffer_allocate(case_buffer *buffer, geodet_array shape, bool unaligned) {
    const int64_t elements = array_elements(&shape);
    buffer->array = buffer->storage = shape;
    buffer->storage.data = NULL;
    const bool shifted = unaligned && elements < INT64_MAX;
    if (shifted) {
        buffer->storage.ndim = 1;
        buffer->storage.shape[0] = elements + 1;
    }
    const geodet_status status = geodet_array_allocate(&buffer->storage);
    buffer->array.data = buffer->storage.data;
    if (status == GEODET_OK && shifted) {
        const int64_t parts = shape.device == GEODET_HOST ? dtype_parts(shape.dtype) : 1;
        buffer->array.data = (char *)buffer->storage.data + geodet_dtype_bytes(shape.dtype) / parts;
    }
    return status;
}

geodet_status buffer_stage(const case_buffer *buffer, geodet_array *staged) {
    *staged = buffer->array;
    if (staged->device == GEODET_HOST)
        return GEODET_OK;
    staged->device = GEODET_HOST;
    staged->data = NULL;
    return geodet_array_allocate(staged);
}

geodet_status buffer_upload(const case_buffer *buffer, geodet_array *staged, void *stream) {
    if (buffer->array.device == GEODET_HOST)
        return GEODET_OK;
    const geodet_status status = geodet_array_copy(staged, &buffer->array, stream);
    geodet_array_free(staged);
    return status;
}

void buffer_free(case_buffer *buffer) {
    if (buffer->storage.data)
        geodet_array_free(&buffer->storage);
}

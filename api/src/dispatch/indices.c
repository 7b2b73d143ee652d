#include "indices.h"

#include "runtime/number_lists.h"

enum { STRETCH = 4096 };

geodet_status indices_add(operation *op, const char *name, const geodet_array *array,
                          int64_t *count, spi_error *error) {
    SPI_TRY(operation_add(op, name, array, error));
    SPI_TRY(index_expect_dtype(array, name, error));
    *count = op->operands[op->count - 1].bytes / geodet_dtype_bytes(array->dtype);
    if (*count > INT32_MAX)
        return FAIL_ARGUMENT(error, "%s has %" PRId64 " elements, expected fewer than 2^31", name,
                             *count);
    return GEODET_OK;
}

/* The top bit of either difference is set outside `least` to `most`. Unlike a comparison of 64
 * bits, this is a vector instruction on every x86-64. */
static bool all_within(const void *data, bool wide, int64_t from, int64_t to, int64_t least,
                       int64_t most) {
    uint64_t signs = 0;
    for (int64_t i = from; i < to; i++) {
        const int64_t value = wide ? ((const int64_t *)data)[i] : ((const int32_t *)data)[i];
        signs |= ((uint64_t)value - (uint64_t)least) | ((uint64_t)most - (uint64_t)value);
    }
    return !(signs >> 63);
}

static geodet_status check_offsets(const index_rule *rule, const void *data, bool wide,
                                   int64_t count, spi_error *error) {
    int64_t previous = 0;
    for (int64_t at = 0; at < count; at++) {
        const int64_t offset = wide ? ((const int64_t *)data)[at] : ((const int32_t *)data)[at];
        const bool leaves_rows =
            (at == 0 && offset != 0) || (at == count - 1 && offset != rule->limit);
        if (offset < previous || offset > rule->limit || (leaves_rows && !rule->allows_missing))
            return fault_explain(rule->fault, at, offset, rule->limit, error);
        previous = offset;
    }
    return GEODET_OK;
}

static geodet_status check(const operand *indices, const index_rule *rule, const void *data,
                           spi_error *error) {
    const bool wide = indices->array->dtype == GEODET_INT64;
    const int64_t count = indices->bytes / (wide ? 8 : 4);
    if (rule->fault == SPI_FAULT_OFFSET)
        return check_offsets(rule, data, wide, count, error);
    const int64_t least = rule->allows_missing ? -1 : 0;
    for (int64_t at = 0; at < count; at += STRETCH) {
        const int64_t end = at + STRETCH < count ? at + STRETCH : count;
        if (all_within(data, wide, at, end, least, rule->limit - 1))
            continue;
        while (all_within(data, wide, at, at + 1, least, rule->limit - 1))
            at++;
        const int64_t value = wide ? ((const int64_t *)data)[at] : ((const int32_t *)data)[at];
        return fault_explain(rule->fault, at, value, rule->limit, error);
    }
    return GEODET_OK;
}

geodet_status indices_check_and_run(const operation *op, const index_rule *rule,
                                    const geodet_call *call, spi_error *error) {
    const operand *indices = &op->operands[rule->which];
    if (indices->array->device == GEODET_HOST)
        SPI_TRY(check(indices, rule, indices->array->data, error));
    return operation_run(op, call, error);
}

geodet_status indices_check_copy(const operation *op, const index_rule *rule, void *const *data,
                                 const spi_call *call) {
    const operand *indices = &op->operands[rule->which];
    if (call->device != GEODET_HOST || indices->array->device == GEODET_HOST)
        return GEODET_OK;
    return check(indices, rule, data[rule->which], call->error);
}

geodet_status operation_add_like(operation *op, const char *name, const geodet_array *array,
                                 geodet_dtype dtype, const shape *expected, spi_error *error) {
    SPI_TRY(operation_add(op, name, array, error));
    SPI_TRY(array_expect_dtype(array, name, dtype, error));
    return array_expect_shape(array, name, expected, error);
}

geodet_status array_expect_real(const geodet_array *array, const char *name, spi_error *error) {
    const geodet_dtype dtype = array->dtype;
    if (dtype_is_reducible(dtype) && dtype != GEODET_INT32 && dtype != GEODET_INT64)
        return GEODET_OK;
    return FAIL_ARGUMENT(error, "%s has dtype %s, expected float16, bfloat16, float32 or float64",
                         name, geodet_dtype_name(dtype));
}

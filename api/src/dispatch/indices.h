/* Arrays whose elements choose a row: a neighbour index, or group numbers. */
#pragma once

#include "run.h"

/* Operand `which` holds numbers below `limit` that are at least 0, or -1 if that is allowed.
 * With SPI_FAULT_OFFSET it holds offsets that rise from 0 to `limit`, or between those if rows may
 * be missing. */
typedef struct index_rule {
    int which;
    int64_t limit;
    bool allows_missing;
    spi_fault_kind fault;
} index_rule;

/* Adds an operand of int32 or int64, and gives its number of elements, which is below 2^31. */
geodet_status indices_add(operation *op, const char *name, const geodet_array *array,
                          int64_t *count, spi_error *error);

/* Runs the operation, but first checks the indices if they are on the host. */
geodet_status indices_check_and_run(const operation *op, const index_rule *rule,
                                    const geodet_call *call, spi_error *error);

/* For an operation's `run`: checks indices that have come from a GPU to the host. */
geodet_status indices_check_copy(const operation *op, const index_rule *rule, void *const *data,
                                 const spi_call *call);

/* Adds an operand that must have that dtype and shape. */
geodet_status operation_add_like(operation *op, const char *name, const geodet_array *array,
                                 geodet_dtype dtype, const shape *expected, spi_error *error);

geodet_status array_expect_real(const geodet_array *array, const char *name, spi_error *error);

/* What the operations that count and then list pairs have in common. */
#pragma once

#include "run.h"
#include "spi_pairs.h"

/* The first operands of a listing. Those of a count start with the offsets. */
enum { PAIRS_FIRST, PAIRS_SECOND, PAIRS_OFFSETS };

/* Makes the offsets of `items` items the next operand. */
geodet_status pairs_add_offsets(operation *op, const geodet_array *offsets, int64_t items,
                                spi_error *error);

/* Runs a count. If `total` is not null, waits for it and reads the last offset. */
geodet_status pairs_run_count(const operation *op, const geodet_call *options, int64_t *total,
                              spi_error *error);

/* The same for one that takes the caller's workspace. */
geodet_status pairs_run_count_in_workspace(const operation *op, const geodet_call *options,
                                           int64_t *total, spi_error *error);

/* Gives an operation with no operand yet the first three of a listing. */
geodet_status pairs_add_lists(operation *op, const operand outputs[2], const geodet_array *offsets,
                              int64_t items, spi_error *error);

/* The same where the second list holds numbers of the dtype `values`. */
geodet_status pairs_add_rows_and_values(operation *op, const operand outputs[2],
                                        geodet_dtype values, const geodet_array *offsets,
                                        int64_t items, spi_error *error);

/* Of a listing, on the data that it runs on. */
spi_pairs pairs_of(const operation *op, void *const *data);

/* For a call that needs scratch memory but takes no workspace: it ignores the caller's. */
geodet_status call_read_without_workspace(const geodet_call *given, geodet_call *call,
                                          spi_error *error);

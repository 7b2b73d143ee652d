/* What the operations on a neighbour index share. */
#pragma once

#include "dispatch/indices.h"
#include "spi_grouping.h"

/* The operands that follow the output. */
enum { INDEX = FIRST_INPUT, FEATURES, FIRST_OTHER };

geodet_status matrix_expect(const geodet_array *array, const char *name, const char *axes,
                            spi_error *error);

/* Completes an operation that has its methods and arguments, for arrays on `device`. */
geodet_status grouping_begin(operation *op, geodet_context *context, int32_t device,
                             spi_error *error);

/* The same, and adds the output, the index and the features. The caller checks the output. */
geodet_status neighbours_open(operation *op, geodet_context *context, const char *output_name,
                              const geodet_array *output, const geodet_array *index,
                              const geodet_array *features, spi_neighbours *of, spi_error *error);

geodet_status output_expect(const operation *op, geodet_dtype dtype, const shape *expected,
                            spi_error *error);

geodet_status neighbours_run(const operation *op, const spi_neighbours *of, const geodet_call *call,
                             spi_error *error);

/* For an operation's `run`: points `of` to the data, and checks an index that was copied. */
geodet_status neighbours_bind(const operation *op, void *const *data, const spi_call *call,
                              spi_neighbours *of);

/* A loop whose items are independent, shared out among the threads. */
#ifndef GEODET_CPU_RANGES_H
#define GEODET_CPU_RANGES_H

#include "spi_call.h"

typedef void range_task(const void *shared, int64_t from, int64_t to);

/* Each item takes about `elements` steps. `call` is told the progress, and may be null. */
void ranges_run(range_task *task, const void *shared, int64_t count, int64_t elements,
                const spi_call *call);

/* Element `at` of an array of int32 or int64. */
static inline int64_t integer_at(const void *data, geodet_dtype dtype, int64_t at) {
    return dtype == GEODET_INT32 ? ((const int32_t *)data)[at] : ((const int64_t *)data)[at];
}

#endif

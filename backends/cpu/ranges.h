/* A loop whose items are independent, shared out among the threads. */
#pragma once

#include "integers.h"
#include "spi_call.h"

typedef void range_task(const void *shared, int64_t from, int64_t to);

/* Each item takes about `elements` steps. `call` is told the progress, and may be null. */
void ranges_run(range_task *task, const void *shared, int64_t count, int64_t elements,
                const spi_call *call);

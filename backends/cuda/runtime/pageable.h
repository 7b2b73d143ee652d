/* Large copies between a GPU and ordinary host memory. The driver moves those through its own
 * pinned memory on one thread, at a fraction of the bus's speed. */
#pragma once

#include "runtime.h"

/* Copies after the stream's work, waits, and sets `result`. Returns false, having done nothing, for
 * a copy that it cannot make faster. The stream's device must be current. */
bool pageable_copy(void *destination, const void *source, size_t bytes, cudaStream_t stream,
                   cudaError_t *result);

/* Each of these brings a file's kernels onto the current device. */
#pragma once

#include "spi_ranks.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t tiles_load_combine(void);
cudaError_t tiles_load_moves(void);

#ifdef __cplusplus
}
#endif

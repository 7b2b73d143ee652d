// The sort for so few rows that launches would take most of its time.
#pragma once

#include "kernels.h"

bool are_few(const spi_segments &given);

// Fills the payloads with rows, and the first starts.
cudaError_t sort_few(const segment_job &job, cudaStream_t stream);

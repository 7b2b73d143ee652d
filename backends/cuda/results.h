#ifndef GEODET_CUDA_RESULTS_H
#define GEODET_CUDA_RESULTS_H

#include <cuda_runtime_api.h>

/* For a function that returns a cudaError_t. */
#define RETURN_IF_FAILED(expression)                                                               \
    do {                                                                                           \
        const cudaError_t tried_result_ = (expression);                                            \
        if (tried_result_ != cudaSuccess)                                                          \
            return tried_result_;                                                                  \
    } while (0)

#endif

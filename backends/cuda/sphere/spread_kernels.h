/* Between the spectra as the ranks' Legendre stages hold them and as the ring stage does. */
#pragma once

#include "sphere/rings/kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct spread_job {
    ring_job ring;
    void *exchanged;        /* each rank's part in turn, laid out as in legendre/kernels.h */
    const int64_t *centres; /* in `exchanged`, at [own pair][rank] */
    int32_t ranks;
    bool adjoint;
} spread_job;

cudaError_t spread_regroup(const spread_job *job, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

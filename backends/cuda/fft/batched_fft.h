/* In-place complex transforms of one length and count, by cuFFT, for any threads and streams. */
#pragma once

#include "spi_call.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct batched_fft batched_fft;

/* Each needs the device to be current. The first call loads cuFFT. */
geodet_status batched_fft_create(int length, int count, bool is_double, batched_fft **fft,
                                 spi_error *error);
void batched_fft_destroy(batched_fft *fft);

int64_t batched_fft_work_bytes(const batched_fft *fft);

/* `sign` is that of the exponent. */
geodet_status batched_fft_run(batched_fft *fft, void *data, int sign, void *work,
                              const spi_call *call);

#ifdef __cplusplus
}
#endif

/* The properties of a GPU that kernels are chosen by. */
#pragma once

#include "spi_error.h"

#include <geodet/device.h>

#include <stdbool.h>

typedef struct cuda_hardware {
    int multiprocessors;
    int shared_capacity; /* the most bytes of shared memory that a block can have */
    int shared_bytes;    /* how much of that we may use */
    bool float16_cores;  /* tensor cores */
    bool float64_cores;  /* likewise, if they are faster than the plain units */
    bool slow_float64;   /* so that float32 transforms should do without it */
} cuda_hardware;

/* Of the current device, as changed by the GEODET_CUDA_ variables. */
geodet_status cuda_read_hardware(int32_t device, cuda_hardware *hardware, spi_error *error);

/* Adds the rates of arithmetic to an `info` that has the compute capability. */
geodet_status cuda_read_rates(int32_t device, geodet_device_info *info, spi_error *error);

/* What the program needs of MPI. It is a module, so that the program runs where MPI is missing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct mpi_module {
    /* Initialises MPI. `world` is as geodet_comm_create_from_mpi takes it. */
    void (*start)(int32_t *rank, int32_t *ranks, int32_t *world);
    /* Gathers `bytes` of every rank on all. False after `timeout` seconds. */
    bool (*share)(const void *own, void *all, int bytes, double timeout);
    void (*stop)(void);
} mpi_module;

__attribute__((visibility("default"))) extern const mpi_module geodet_mpi_module;

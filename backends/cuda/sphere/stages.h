/* The stages of a transform, each on one round of a batch, and the room that each needs in the
 * workspace beside its spectra. */
#pragma once

#include "plan.h"

/* A large batch goes in rounds, which bounds the workspace and every count of blocks. */
typedef struct sht_round {
    const sht_plan *plan;
    const spi_transform *job;
    const spi_call *call;
    bool adjoint;
    ring_job ring; /* with the round's maps */
    void *coefficients;
} sht_round;

typedef geodet_status sht_round_runner(const sht_round *round, const void *schedule);

int64_t stages_round_maps(const sht_plan *plan, int64_t batch);
geodet_status stages_run_rounds(const sht_plan *plan, const spi_transform *job, bool adjoint,
                                const spi_call *call, sht_round_runner *run, const void *schedule);

/* Enough on either side of the exchange, and for the rotated coefficients. */
int64_t stages_spectra_bytes(const sht_plan *plan, int64_t maps);

/* Moves spectra between the rings' side and the orders', through `room` of the same size. On one
 * rank it does nothing. */
geodet_status stages_exchange(const sht_round *round, bool to_orders, void *spectra, void *room);

/* In the round's direction. */
int64_t stages_ring_bytes(const sht_plan *plan);
geodet_status stages_rings(const sht_round *round, bool weighted, void *spectra, void *room);

typedef struct legendre_schedule {
    legendre_job job; /* with the kernel chosen */
    int64_t table;    /* offsets in the workspace */
    int64_t mixed;
    int64_t end;
} legendre_schedule;

legendre_schedule stages_schedule_legendre(const sht_plan *plan, int level, int64_t maps,
                                           int64_t start);

/* The adjoint spoils the spectra. */
geodet_status stages_legendre(const sht_round *round, const legendre_schedule *schedule,
                              void *coefficients, void *spectra);

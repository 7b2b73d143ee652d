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

int64_t stages_exchange_bytes(const sht_plan *plan, int64_t maps);

/* Between the rings' side and the orders', which may be in one place. On one rank they must. */
geodet_status stages_exchange(const sht_round *round, bool to_orders, void *of_rings,
                              void *of_orders, void *room);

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

/* The Legendre stage and the exchange. The spectra are on the rings' side; the adjoint spoils
 * them. */
geodet_status stages_legendre(const sht_round *round, const legendre_schedule *schedule,
                              void *coefficients, void *spectra);

/* What the faulty back end and the faulty schedule share. */
#ifndef GEODET_TEST_FAULTS_H
#define GEODET_TEST_FAULTS_H

#include "spi_points.h"
#include "spi_ranks.h"

/* GEODET_TEST_FAULT names the fault afresh for each call. */
bool fault_is(const char *name);

/* `right`'s combine, unless the fault is dropped-rank or rounding-hops. */
geodet_status combine_wrongly(const spi_ranks_table *right, const spi_tile_combination *job,
                              const spi_call *call);

/* The tables of the faulty back end. */
const spi_ranks_table *faulty_ranks_table(const spi_ranks_table *reference);

const spi_points_table *faulty_points_table(const spi_points_table *reference);

#endif

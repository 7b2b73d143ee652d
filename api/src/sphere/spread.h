/* The collective side of a spread transform: agreeing, and the exchange between its stages. */
#pragma once

#include "analysis.h"
#include "dispatch/operation.h"
#include "plan.h"

/* Each takes this rank's status so far, and gives the one that all ranks have. */
geodet_status spread_agree_on_plan(geodet_comm *comm, const geodet_sht *plan, geodet_status own,
                                   spi_error *error);
geodet_status spread_agree_on_call(const geodet_sht *plan, geodet_operation kind,
                                   const analysis_job *job, bool checked, void *stream,
                                   geodet_status own, spi_error *error);

/* One run's exchanger. */
typedef struct spread_link {
    spi_exchanger exchanger;
    geodet_comm *comm;
    const spi_device_table *table;
    bool waits; /* for each exchange, since the caller is about to wait without a deadline */
} spread_link;

spread_link spread_link_for(geodet_comm *comm, const engine *on, bool waits);

/* Replaces each of `count` host numbers by its sum over the ranks. */
geodet_status spread_sum(geodet_comm *comm, long double *values, int64_t count, spi_error *error);

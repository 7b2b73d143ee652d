/* The bad values that kernels have met on a context's behalf. */
#pragma once

#include "place.h"

#include <pthread.h>

typedef struct fault_log {
    pthread_mutex_t lock;
    spi_fault *_Atomic records; /* null until a kernel needs them */
    place owner;                /* that allocated them */
} fault_log;

/* Sets the place's `call.faults`, if it is a GPU's. */
geodet_status fault_log_attach(fault_log *log, place *work);

/* Fails if there is a record, and then clears them all. */
geodet_status fault_log_report(fault_log *log, spi_error *error);

void fault_log_free(fault_log *log);

/* Fails with the words for that fault. The host's own checks use it too. */
geodet_status fault_explain(spi_fault_kind kind, int64_t position, int64_t value, int64_t limit,
                            spi_error *error);

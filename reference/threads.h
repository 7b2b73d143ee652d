/* Parallel loops. Each task is computed by one thread alone, so their number changes no bit. */
#pragma once

#include "spi_call.h"

typedef struct task_loop {
    void (*task)(const void *shared, int64_t index, void *scratch);
    const void *shared;
    int64_t count;
    int64_t scratch_bytes; /* for each thread, in any state */
    int64_t spare_bytes;   /* what FFTW may allocate on each thread; it aborts if it is refused */
    double operations;     /* roughly, in all; a short loop is not worth waking threads for */
    double progress_from;  /* the share of the call that is done before the loop, and after it */
    double progress_to;
} task_loop;

geodet_status run_tasks(const task_loop *loop, const spi_call *call);

/* The threads of a parallel region. */
#pragma once

#include "spi_call.h"

/* From the OpenMP standard: one compiler's analyser cannot read another's omp.h. */
int omp_get_max_threads(void);
int omp_get_thread_num(void);

/* For work on about so many points. */
int team_size(int64_t points);

/* Any thread may say how far the call has come. Only the caller's passes it on, and only when that
 * is a hundredth past `reported`. */
void team_report(const spi_call *call, int64_t done, int64_t total, double *reported);

typedef void team_task(const void *shared, int64_t index, void *scratch);

/* Independent tasks, which threads take in order as they become free. */
typedef struct team_loop {
    team_task *task;
    const void *shared;
    int64_t count;
    int64_t points;        /* for team_size */
    int64_t scratch_bytes; /* for each thread, aligned to a cache line */
    double done_before;    /* shares of the call; if they are equal, nothing is reported */
    double done_after;
} team_loop;

geodet_status team_run(const team_loop *loop, const spi_call *call);

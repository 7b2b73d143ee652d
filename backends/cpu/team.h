/* The threads of a parallel region. */
#ifndef GEODET_CPU_TEAM_H
#define GEODET_CPU_TEAM_H

#include "spi_call.h"

/* From the OpenMP standard: one compiler's analyser cannot read another's omp.h. */
int omp_get_max_threads(void);
int omp_get_thread_num(void);

/* For work on about so many points. */
int team_size(int64_t points);

/* Any thread may say how far the call has come. Only the caller's passes it on, and only when that
 * is a hundredth past `reported`. */
void team_report(const spi_call *call, int64_t done, int64_t total, double *reported);

#endif

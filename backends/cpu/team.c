#include "team.h"

#include "spi_forks.h"

enum { FEW_POINTS = 2048 };

/* All threads or one: libgomp ends the threads that a smaller team leaves idle. */
int team_size(int64_t points) {
    return spi_forked || points < FEW_POINTS ? 1 : omp_get_max_threads();
}

void team_report(const spi_call *call, int64_t done, int64_t total, double *reported) {
    if (!call->progress || omp_get_thread_num() != 0)
        return;
    const double share = (double)done / (double)total;
    if (share < *reported + 0.01)
        return;
    *reported = share;
    call->progress(call->progress_user, share);
}

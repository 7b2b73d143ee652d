#include "team.h"

#include "spi_forks.h"
#include "spi_host.h"

enum { FEW_POINTS = 2048, CACHE_LINE = 64 };

/* All threads or one: libgomp ends the threads that a smaller team leaves idle. */
int team_size(int64_t points) {
    return spi_forked || points < FEW_POINTS ? 1 : omp_get_max_threads();
}

static void report_share(const spi_call *call, double share, double *reported) {
    if (!call->progress || omp_get_thread_num() != 0)
        return;
    if (share < *reported + 0.01)
        return;
    *reported = share;
    call->progress(call->progress_user, share);
}

void team_report(const spi_call *call, int64_t done, int64_t total, double *reported) {
    report_share(call, (double)done / (double)total, reported);
}

geodet_status team_run(const team_loop *loop, const spi_call *call) {
    const int threads = team_size(loop->points);
    const int64_t pitch = (loop->scratch_bytes / CACHE_LINE + 1) * CACHE_LINE;
    SPI_TRY(spi_host_admit((double)(threads * pitch), 0, "the threads' scratch", call->error));
    char *scratch = aligned_alloc(CACHE_LINE, (size_t)(threads * pitch));
    if (!scratch)
        return SPI_FAIL(call->error, GEODET_ERROR_MEMORY,
                        "the host has no memory for the threads' scratch");
    const double span = loop->done_after - loop->done_before;
    double reported = loop->done_before;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int64_t index = 0; index < loop->count; index++) {
        loop->task(loop->shared, index, scratch + omp_get_thread_num() * pitch);
        report_share(call, loop->done_before + span * (double)index / (double)loop->count,
                     &reported);
    }
    free(scratch);
    if (call->progress && span > 0)
        call->progress(call->progress_user, loop->done_after);
    return GEODET_OK;
}

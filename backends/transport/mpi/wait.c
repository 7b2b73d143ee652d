/* Waiting for other ranks. MPI's own waits have no deadline, and spin. */
#include "link.h"

#include <math.h>
#include <sched.h>

static const double YIELDING_SECONDS = 100e-6;
static const double LONGEST_SLEEP = 1e-3;

geodet_status mpi_status(int code, const char *action, spi_error *error) {
    if (code == MPI_SUCCESS)
        return GEODET_OK;
    char reason[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, reason, &length);
    return SPI_FAIL(error, GEODET_ERROR_TRANSPORT, "MPI failed while %s: %s", action, reason);
}

geodet_status mpi_expect_running(spi_error *error) {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (ended)
        return SPI_FAIL(error, GEODET_ERROR_TRANSPORT, "MPI has been finalised");
    if (!started)
        return SPI_FAIL(error, GEODET_ERROR_TRANSPORT,
                        "MPI is not initialised, or is not the one that geodet was built with");
    return GEODET_OK;
}

mpi_wait mpi_wait_begin(double timeout) {
    const double now = spi_seconds();
    return (mpi_wait){timeout, now + timeout, now};
}

static geodet_status check_aborts(mpi_link *link, spi_error *error) {
    if (atomic_load(&link->aborted))
        return SPI_FAIL(error, GEODET_ERROR_TRANSPORT, "the communicator was aborted");
    if (link->tag == 0) /* it is still opening */
        return GEODET_OK;
    int found = 0;
    MPI_Status notice;
    SPI_TRY(mpi_status(MPI_Iprobe(MPI_ANY_SOURCE, link->tag + 1, link->comm, &found, &notice),
                       "looking for an abort", error));
    if (!found)
        return GEODET_OK;
    link->announced = true; /* that rank has told everyone */
    return SPI_FAIL(error, GEODET_ERROR_TRANSPORT, "rank %d aborted the communicator",
                    notice.MPI_SOURCE);
}

geodet_status mpi_pause(mpi_link *link, const mpi_wait *wait, spi_error *error) {
    SPI_TRY(check_aborts(link, error));
    const double now = spi_seconds();
    if (now >= wait->deadline)
        return SPI_FAIL(error, GEODET_ERROR_TIMEOUT, "other ranks did not answer in %.3g s",
                        wait->timeout);
    /* Sleeping a small share of the wait so far adds little to it, and frees the core. */
    const double idle = now - wait->idle_since;
    if (idle < YIELDING_SECONDS)
        sched_yield();
    else
        nanosleep(&(struct timespec){0, (long)(1e9 * fmin(idle / 16, LONGEST_SLEEP))}, NULL);
    return GEODET_OK;
}

geodet_status mpi_finish(mpi_link *link, MPI_Request *request, mpi_wait *wait, spi_error *error) {
    for (wait->idle_since = spi_seconds();;) {
        int done = 0;
        SPI_TRY(mpi_status(MPI_Test(request, &done, MPI_STATUS_IGNORE), "waiting", error));
        if (done)
            return GEODET_OK;
        SPI_TRY(mpi_pause(link, wait, error));
    }
}

#include "mpi_module.h"

#include <mpi.h>
#include <time.h>

static void start(int32_t *rank, int32_t *ranks, int32_t *world) {
    int level = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, ranks);
    *world = MPI_Comm_c2f(MPI_COMM_WORLD);
}

/* MPI_Wait would spin, and take the core of a rank that is still at work. */
static bool finish(MPI_Request *request, double timeout) {
    const double deadline = MPI_Wtime() + timeout;
    int done = 0;
    while (MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done &&
           MPI_Wtime() < deadline)
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    return done;
}

static bool share(const void *own, void *all, int bytes, double timeout) {
    static MPI_Request request;
    MPI_Iallgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, MPI_COMM_WORLD, &request);
    return finish(&request, timeout);
}

static void stop(void) {
    MPI_Finalize();
}

const mpi_module geodet_mpi_module = {start, share, stop};

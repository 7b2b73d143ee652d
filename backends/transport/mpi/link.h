/* A link over MPI.
 *
 * MPI cannot take back a send, a receive that has been matched, or a collective: each may touch its
 * buffer at any later time. So MPI is given only memory of the link's own, through which messages
 * pass in pieces, and a link that fails gives that memory and its communicator up for good. */
#pragma once

#include "spi_transport.h"

#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>

/* The messages to one peer, or from it. One piece is under way at a time, which keeps the order. */
typedef struct mpi_lane {
    char *staging;   /* null until it is first used */
    int64_t message; /* the current one, in the exchange's list */
    int64_t done;    /* bytes of it */
    int piece;       /* bytes under way */
} mpi_lane;

typedef struct mpi_link {
    MPI_Comm comm;
    int rank;
    int ranks;
    int tag;       /* of data; an abort's notice has the next */
    int drawn_tag; /* the same, while it is being broadcast */
    int piece_bytes;
    mpi_lane *lanes;       /* those that receive, by peer, then those that send */
    MPI_Request *requests; /* one for each lane */
    char *reducing;        /* a piece of input and one of output; null until first used */
    pthread_mutex_t busy;  /* held while calling MPI */
    pthread_t opener;
    int thread_level;
    atomic_bool aborted;
    bool announced; /* the other ranks have been sent the notice */
} mpi_link;

/* A wait for other ranks. */
typedef struct mpi_wait {
    double timeout;
    double deadline;
    double idle_since;
} mpi_wait;

mpi_wait mpi_wait_begin(double timeout);

/* Between two polls that found nothing. Fails once any rank has aborted, or at the deadline. */
geodet_status mpi_pause(mpi_link *link, const mpi_wait *wait, spi_error *error);

/* Polls one request to its end. */
geodet_status mpi_finish(mpi_link *link, MPI_Request *request, mpi_wait *wait, spi_error *error);

/* GEODET_OK for MPI_SUCCESS; otherwise says that `action` failed, and why. */
geodet_status mpi_status(int code, const char *action, spi_error *error);

/* Why MPI cannot be called now, if it cannot. */
geodet_status mpi_expect_running(spi_error *error);

/* Both are called with `busy` held. */
geodet_status mpi_exchange(mpi_link *link, const geodet_exchange *exchange, spi_error *error);
geodet_status mpi_reduce(mpi_link *link, const spi_native_reduction *job, double timeout,
                         spi_error *error);

/* One rank's NCCL communicator. It is non-blocking, which is what makes an abort safe. */
#pragma once

#include "library.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct nccl_link {
    void *comm;
    void *context; /* the device's primary one */
    int device;
    pthread_mutex_t lock; /* held while `comm` is used, since ending it frees it */
    int callers_mode;     /* the capture mode of the thread that holds the lock */
    atomic_bool aborted;
    atomic_bool ended;
    atomic_int owners; /* the core, and the thread that ends the communicator */
    bool ending;
    double end_by;
} nccl_link;

/* Neither frees anything of NCCL's. */
geodet_status link_create(int device, nccl_link **link, spi_error *error);
void link_release(nccl_link *link);

/* Makes the link's device current and takes its lock. Fails if it is aborted. It also relaxes the
 * thread's capture mode: ranks agree on a stream of their own, even while another is captured. */
geodet_status link_enter(nccl_link *link, spi_error *error);
void link_leave(nccl_link *link);

/* Polls until `comm` has finished what a call of this thread, which gave `result`, began. */
geodet_status link_await(const nccl_link *link, void *comm, int result, double deadline,
                         const char *action, spi_error *error);
/* Polls until the stream is idle, or the link fails. */
geodet_status link_await_stream(const nccl_link *link, void *stream, double deadline,
                                spi_error *error);

/* As in spi_link_table. */
void link_abort(void *state);
void link_destroy(void *state, double timeout);

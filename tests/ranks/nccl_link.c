/* The NCCL link's entries relax the thread's capture mode and restore it, on a made-up driver. */
#include "link.h"
#include "support.h"

enum { THREAD_LOCAL = 1, RELAXED = 2 }; /* as in CUstreamCaptureMode */

static int thread_mode = THREAD_LOCAL;

static int swap_capture_mode(int *mode) {
    const int previous = thread_mode;
    thread_mode = *mode;
    *mode = previous;
    return DRIVER_SUCCESS;
}

static int push(void *context) {
    (void)context;
    return DRIVER_SUCCESS;
}

static int pop(void **context) {
    *context = NULL;
    return DRIVER_SUCCESS;
}

int main(void) {
    driver = (driver_library){.push = push, .pop = pop, .swap_capture_mode = swap_capture_mode};
    nccl_link link = {.lock = PTHREAD_MUTEX_INITIALIZER};
    spi_error error;
    EXPECT(link_enter(&link, &error) == GEODET_OK && thread_mode == RELAXED);
    link_leave(&link);
    EXPECT(thread_mode == THREAD_LOCAL);
    link.aborted = true;
    EXPECT(link_enter(&link, &error) == GEODET_ERROR_TRANSPORT && thread_mode == THREAD_LOCAL);
    return 0;
}

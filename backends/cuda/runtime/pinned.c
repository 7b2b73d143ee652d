#include "pinned.h"

#include "runtime.h"

#include <pthread.h>
#include <sys/mman.h>

enum { BUFFERS = 8 };

static pinned_buffer buffers[BUFFERS];

/* A child has neither the memory nor the threads that were using it. */
static void forget_buffers(void) {
    for (int i = 0; i < BUFFERS; i++) {
        buffers[i].data = NULL;
        buffers[i].in_use = false;
    }
}

__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, forget_buffers);
}

static char *map_buffer(void) {
    void *data =
        mmap(NULL, PINNED_BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return NULL;
    (void)madvise(data, PINNED_BUFFER_BYTES, MADV_HUGEPAGE);
    (void)madvise(data, PINNED_BUFFER_BYTES, MADV_DONTFORK);
    return data;
}

/* The memory is ours because cudaDeviceReset would free cudaHostAlloc's. This it only unpins. */
static bool make_ready(pinned_buffer *buffer) {
    if (!buffer->data)
        buffer->data = map_buffer();
    if (!buffer->data)
        return false;
    return cuda_pointer_device(buffer->data) == CUDA_ANYWHERE ||
           cudaHostRegister(buffer->data, PINNED_BUFFER_BYTES, cudaHostRegisterPortable) ==
               cudaSuccess;
}

pinned_buffer *pinned_buffer_take(void) {
    for (pinned_buffer *buffer = buffers; buffer < buffers + BUFFERS; buffer++) {
        if (atomic_exchange(&buffer->in_use, true))
            continue;
        if (make_ready(buffer))
            return buffer;
        pinned_buffer_return(buffer);
        break;
    }
    return NULL;
}

void pinned_buffer_return(pinned_buffer *buffer) {
    buffer->in_use = false;
}

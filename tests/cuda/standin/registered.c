/* Host memory that the caller has pinned. A copy with it happens as late as CUDA allows, so that
 * code which reads or reuses the memory too soon gets wrong bytes. */
#include <standin.h>

#include <stdatomic.h>
#include <string.h>

enum { MOST_RANGES = 64 };

/* Without a lock, which a forked child could inherit held. */
static struct {
    _Atomic uintptr_t start;
    _Atomic size_t bytes;
} ranges[MOST_RANGES];
static atomic_long registrations;

static _Thread_local long copies;
static _Thread_local struct {
    void *destination;
    const void *source;
    size_t bytes;
} late;

long standin_registrations(void) {
    return registrations;
}

long standin_registered_copies(void) {
    return copies;
}

bool standin_has_late_copy(void) {
    return late.bytes > 0;
}

void standin_unregister_all(void) {
    for (int i = 0; i < MOST_RANGES; i++)
        ranges[i].bytes = 0;
}

bool standin_is_registered(uintptr_t address, size_t bytes) {
    for (long i = 0; i < registrations && i < MOST_RANGES; i++) {
        const size_t length = ranges[i].bytes;
        const uintptr_t offset = address - ranges[i].start;
        if (offset < length) {
            standin_require(bytes <= length - offset, "a copy stays within what was registered");
            return true;
        }
    }
    return false;
}

cudaError_t cudaHostRegister(void *data, size_t bytes, unsigned flags) {
    STANDIN_MAY_FAIL(cudaErrorMemoryAllocation);
    standin_device();
    standin_require(flags & cudaHostRegisterPortable, "pinned memory serves every device");
    standin_require(!standin_is_registered((uintptr_t)data, 1), "memory is registered once");
    const long i = registrations++;
    standin_require(i < MOST_RANGES, "registrations do not pile up");
    ranges[i].start = (uintptr_t)data;
    ranges[i].bytes = bytes;
    return cudaSuccess;
}

void standin_finish_late_copy(void) {
    if (late.bytes)
        memcpy(late.destination, late.source, late.bytes);
    late.bytes = 0;
}

void standin_queue_late_copy(void *destination, const void *source, size_t bytes) {
    standin_finish_late_copy();
    memset(destination, 0xff, bytes);
    late.destination = destination;
    late.source = source;
    late.bytes = bytes;
    copies++;
}

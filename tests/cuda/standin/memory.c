/* Device memory: host memory that starts as NaN, with a record of whose it is. */
#include <cuda.h>
#include <standin.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ALLOCATIONS = 8192, ALIGNMENT = 256 };

typedef struct allocation {
    void *start;
    size_t bytes;
    int device;
} allocation;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static allocation allocations[MOST_ALLOCATIONS];
static _Atomic long live;
static _Atomic long made;
static size_t capacity = STANDIN_MEMORY_BYTES;
static bool has_pools = true;
static _Thread_local bool may_read_host;

void standin_set_pools(bool exist) {
    has_pools = exist;
}

bool standin_may_read_host(void) {
    return may_read_host;
}

void standin_note_wait(void) {
    standin_finish_late_copy();
    may_read_host = false;
}

void standin_set_memory_bytes(size_t bytes) {
    capacity = bytes;
}

long standin_allocations(void) {
    return live;
}

long standin_allocations_made(void) {
    return made;
}

/* The index of the allocation that holds `address`, or `live`. Needs the lock. */
static long find(uintptr_t address) {
    long i = 0;
    while (i < live && address - (uintptr_t)allocations[i].start >= allocations[i].bytes)
        i++;
    return i;
}

static int address_device(uintptr_t address) {
    pthread_mutex_lock(&lock);
    const long i = find(address);
    const int device = i < live ? allocations[i].device : -1;
    pthread_mutex_unlock(&lock);
    return device;
}

int standin_pointer_device(const void *pointer) {
    return address_device((uintptr_t)pointer);
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *keys, void **values,
                                CUdeviceptr pointer) {
    const int device = address_device(pointer);
    const int host_type = standin_is_registered(pointer, 1) ? CU_MEMORYTYPE_HOST : 0;
    const int answers[] = {[CU_POINTER_ATTRIBUTE_MEMORY_TYPE] =
                               device < 0 ? host_type : CU_MEMORYTYPE_DEVICE,
                           [CU_POINTER_ATTRIBUTE_IS_MANAGED] = 0,
                           [CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL] = device};
    for (unsigned i = 0; i < count; i++)
        *(int *)values[i] = answers[keys[i]];
    return CUDA_SUCCESS;
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    const int device = standin_device();
    *available = *total = capacity;
    pthread_mutex_lock(&lock);
    for (long i = 0; i < live; i++)
        *available -= allocations[i].device == device ? allocations[i].bytes : 0;
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

static cudaError_t allocate(void **data, size_t bytes, cudaStream_t stream) {
    const int device = standin_stream_device(stream);
    size_t available = 0;
    size_t total = 0;
    (void)cudaMemGetInfo(&available, &total);
    if (bytes > available || posix_memalign(data, ALIGNMENT, bytes) != 0)
        return cudaErrorMemoryAllocation;
    memset(*data, 0xff, bytes);
    pthread_mutex_lock(&lock);
    standin_require(live < MOST_ALLOCATIONS, "allocations do not pile up");
    allocations[live++] = (allocation){*data, bytes, device};
    made++;
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

static cudaError_t release(void *data, cudaStream_t stream) {
    const int device = standin_stream_device(stream);
    if (!data)
        return cudaSuccess;
    pthread_mutex_lock(&lock);
    const long i = find((uintptr_t)data);
    standin_require(i < live && allocations[i].start == data && allocations[i].device == device,
                    "memory is freed once, on its own device");
    allocations[i] = allocations[--live];
    pthread_mutex_unlock(&lock);
    free(data);
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **data, size_t bytes) {
    STANDIN_MAY_FAIL(cudaErrorMemoryAllocation);
    return allocate(data, bytes, NULL);
}

cudaError_t cudaMallocAsync(void **data, size_t bytes, cudaStream_t stream) {
    STANDIN_MAY_FAIL(cudaErrorMemoryAllocation);
    return has_pools ? allocate(data, bytes, stream) : cudaErrorNotSupported;
}

cudaError_t cudaFree(void *data) {
    (void)standin_call_fails(__func__);
    return release(data, NULL);
}

cudaError_t cudaFreeAsync(void *data, cudaStream_t stream) {
    (void)standin_call_fails(__func__);
    return has_pools ? release(data, stream) : cudaErrorNotSupported;
}

cudaError_t cudaHostAlloc(void **data, size_t bytes, unsigned flags) {
    STANDIN_MAY_FAIL(cudaErrorMemoryAllocation);
    standin_device();
    standin_require(flags & cudaHostAllocPortable, "pinned memory serves every device");
    return posix_memalign(data, ALIGNMENT, bytes) == 0 ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaFreeHost(void *data) {
    (void)standin_call_fails(__func__);
    standin_device();
    free(data);
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *destination, const void *source, size_t bytes,
                            enum cudaMemcpyKind kind, cudaStream_t stream) {
    STANDIN_MAY_FAIL(cudaErrorUnknown);
    (void)kind;
    const int device = standin_stream_device(stream);
    const int to = standin_pointer_device(destination);
    const int from = standin_pointer_device(source);
    standin_require(to == device || from == device, "a copy runs on the device of one of its ends");
    standin_require(to < 0 || from < 0 || to == from, "a copy between devices names them");
    may_read_host |= from < 0;
    if (standin_is_registered((uintptr_t)(to < 0 ? destination : source), bytes))
        standin_queue_late_copy(destination, source, bytes);
    else
        memcpy(destination, source, bytes);
    return cudaSuccess;
}

cudaError_t cudaMemcpyPeerAsync(void *destination, int to, const void *source, int from,
                                size_t bytes, cudaStream_t stream) {
    STANDIN_MAY_FAIL(cudaErrorUnknown);
    standin_stream_device(stream);
    standin_require(standin_pointer_device(destination) == to &&
                        standin_pointer_device(source) == from,
                    "a copy names the devices of its ends");
    memcpy(destination, source, bytes);
    return cudaSuccess;
}

cudaError_t cudaMemcpy3DPeerAsync(const struct cudaMemcpy3DPeerParms *copy, cudaStream_t stream) {
    const struct cudaPitchedPtr *to = &copy->dstPtr;
    const struct cudaPitchedPtr *from = &copy->srcPtr;
    const size_t width = copy->extent.width;
    standin_require(width <= to->pitch && width <= from->pitch && copy->extent.depth == 1,
                    "rows fit their pitch, in one layer");
    cudaError_t result = cudaSuccess;
    for (size_t row = 0; row < copy->extent.height && result == cudaSuccess; row++)
        result = cudaMemcpyPeerAsync((char *)to->ptr + row * to->pitch, copy->dstDevice,
                                     (char *)from->ptr + row * from->pitch, copy->srcDevice, width,
                                     stream);
    return result;
}

cudaError_t cudaMemcpy2DAsync(void *destination, size_t destination_pitch, const void *source,
                              size_t source_pitch, size_t width, size_t height,
                              enum cudaMemcpyKind kind, cudaStream_t stream) {
    standin_require(width <= destination_pitch && width <= source_pitch, "rows fit their pitch");
    cudaError_t result = cudaSuccess;
    for (size_t row = 0; row < height && result == cudaSuccess; row++)
        result = cudaMemcpyAsync((char *)destination + row * destination_pitch,
                                 (const char *)source + row * source_pitch, width, kind, stream);
    return result;
}

#include "memory_use.h"

#include <cuda_runtime_api.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>

#ifdef ON_STANDIN
static const memory_use grain = {.heap = 1 << 10, .resident = 16 << 20};
static const suite_options options = {"cuda", 0, 0, 3e-6};

static int64_t queued_bytes(void) {
    return 0; /* it has no pool, and counts every byte as the device's */
}
#else
/* The driver hands out pages of 2 MiB, and keeps tables of its own on the heap. */
static const memory_use grain = {.device = 2 << 20, .heap = 1 << 20, .resident = 16 << 20};
static const suite_options options = {"cuda", 0, 0, 2e-4};

static int64_t queued_bytes(void) {
    cudaMemPool_t pool = NULL;
    uint64_t bytes = 0;
    EXPECT(cudaDeviceGetMemPool(&pool, 0) == cudaSuccess);
    EXPECT(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &bytes) == cudaSuccess);
    return (int64_t)bytes;
}
#endif

memory_use memory_use_now(void) {
    size_t available = 0;
    size_t total = 0;
    EXPECT(cudaDeviceSynchronize() == cudaSuccess);
    EXPECT(cudaMemGetInfo(&available, &total) == cudaSuccess);
    memory_use now = {.device = (int64_t)(total - available), .queued = queued_bytes()};
    (void)malloc_trim(0);
    now.resident = test_process_bytes(1);
    const struct mallinfo2 heap = mallinfo2();
    now.heap = (int64_t)(heap.uordblks + heap.hblkhd);
    return now;
}

void expect_flat_memory(const memory_use *before) {
    const memory_use now = memory_use_now();
    const memory_use growth = {now.device - before->device, now.queued - before->queued,
                               now.heap - before->heap, now.resident - before->resident};
    printf("growth in bytes: device %" PRId64 ", in stream order %" PRId64 ", heap %" PRId64
           ", resident %" PRId64 "\n",
           growth.device, growth.queued, growth.heap, growth.resident);
    EXPECT(growth.device <= grain.device);
    EXPECT(growth.queued <= grain.queued);
#ifndef GEODET_SANITIZED /* a sanitizer holds freed memory back */
    EXPECT(growth.heap <= grain.heap);
    EXPECT(growth.resident <= grain.resident);
#endif
}

suite *gpu_suite(void) {
    test_require_gpu(0);
    return suite_create(options);
}

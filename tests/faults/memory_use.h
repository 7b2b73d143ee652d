/* How much memory the process holds, on the host and on GPU 0 or its stand-in. */
#ifndef GEODET_TEST_MEMORY_USE_H
#define GEODET_TEST_MEMORY_USE_H

#include "suite.h"

typedef struct memory_use {
    int64_t device; /* of every process, so these tests run alone */
    int64_t queued; /* of what is allocated in stream order */
    int64_t heap;
    int64_t resident;
} memory_use;

/* Waits for the device first. */
memory_use memory_use_now(void);

/* Prints the growth since `before`, and fails if there is more than the allocators' grain. */
void expect_flat_memory(const memory_use *before);

/* For the cuda back end: small on the stand-in, and on a GPU large enough that a lost array shows.
 * Skips the test if there is neither. */
suite *gpu_suite(void);

#endif

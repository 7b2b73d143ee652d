/* What a stream of the mock GPUs points to, so that a test can set and read it. */
#ifndef GEODET_TEST_MOCK_STREAM_H
#define GEODET_TEST_MOCK_STREAM_H

#include <stdbool.h>
#include <stdint.h>

enum { MOCK_DEVICES = 2, MOCK_CURRENT_DEVICE = 1 };

typedef struct mock_stream {
    int32_t device;
    bool capturing;
    int waits;
    int allocations;
    int transforms;
    const void *last_output;
} mock_stream;

#endif

/* Arrays that are written out in a test. */
#ifndef GEODET_TEST_GROUPING_LITERALS_H
#define GEODET_TEST_GROUPING_LITERALS_H

#include "support.h"

#include <string.h>

/* A pointer to the descriptor of host data, with the lengths that follow. */
#define HOST_ARRAY(data, dtype, ...)                                                               \
    (&(geodet_array){                                                                              \
        (data), (dtype), GEODET_HOST, sizeof((int64_t[]){__VA_ARGS__}) / 8, {__VA_ARGS__}})
#define FLOATS(data, ...) HOST_ARRAY(data, GEODET_FLOAT32, __VA_ARGS__)
#define INTEGERS(data, ...) HOST_ARRAY(data, GEODET_INT32, __VA_ARGS__)

#define EXPECT_REFUSED(call, words) EXPECT_ERROR(call, GEODET_ERROR_ARGUMENT, words)

/* The data starts with these floats, bit for bit. */
#define EXPECT_FLOATS(data, ...)                                                                   \
    EXPECT(starts_with(data, (float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__})))

static inline bool starts_with(const void *data, const void *expected, size_t bytes) {
    return memcmp(data, expected, bytes) == 0;
}

#endif

/* Lets a fuzzer's bytes change the arguments of a right call, by their types alone. Every array's
 * memory stays exactly as large as it claims, unless that overflows. */
#ifndef GEODET_TEST_SPOIL_H
#define GEODET_TEST_SPOIL_H

#include "harness.h"
#include "intercept.h"

void spoil_begin(const uint8_t *data, size_t size);

/* From 0 to below `limit`, which is at most 256. */
int pick(int limit);

/* Gives the call copies of its arguments, some of them changed. */
void spoil_arguments(const library_call *call);

/* Whether the call left those arrays as they were. */
bool spoiled_arrays_are_untouched(void);

/* Copies what was written to the first arrays, where it fits, and frees the copies. */
void spoil_end(void);

#endif

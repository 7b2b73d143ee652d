/* Functions that the loader chooses a version of. */
#pragma once

#include <stdint.h> /* which defines __GLIBC__ */

/* Compiled once more for AVX2. No sum is reordered, so the bits agree. Clang before 15 exports a
 * static function's resolver, which then clashes with that of another element type. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(GEODET_NO_CLONES) &&                     \
    !(defined(__clang__) && __clang_major__ < 15)
#define KERNEL __attribute__((target_clones("avx2", "default"))) static
#else
#define KERNEL static
#endif

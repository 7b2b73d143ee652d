#pragma once

#include "sphere/off_grid/loops.h"

#define JOINED_(name, path) name##_##path
#define JOINED(name, path) JOINED_(name, path)
#define OF_PATH(name) JOINED(name, PATH)

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

enum { LANES = VECTOR_BYTES / 8 };

typedef double vector __attribute__((vector_size(VECTOR_BYTES), aligned(8), may_alias));

void OF_PATH(quarter_turn)(const rotation_step *steps, int64_t l, double (*sums)[2]);

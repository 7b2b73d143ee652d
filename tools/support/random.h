/* Seeded numbers that are the same on every machine. */
#pragma once

#include <stdint.h>

/* The FNV-1a hash. */
static inline uint64_t random_seed(const char *text) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    return hash;
}

/* Uniform in [-1, 1), by SplitMix64. */
static inline double random_uniform(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (double)(int64_t)((bits ^ bits >> 31) >> 11) * 0x1p-52 - 1;
}

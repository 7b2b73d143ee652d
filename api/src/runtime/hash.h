/* A number for a name, the same on every machine. */
#pragma once

#include <stdint.h>

/* FNV-1a. Seeded test inputs depend on it, so it cannot change. */
static inline uint64_t hash_text(const char *text) {
    uint64_t hash = 0xCBF29CE484222325U;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001B3U;
    return hash;
}

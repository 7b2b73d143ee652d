/* Masks with a bit for each of 32 slots. */
#pragma once

#include <stdint.h>

/* A table, since the first vector instructions cannot shift each lane by its own count. */
#define FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
static const uint32_t SLOT_BITS[32] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
                                       FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};

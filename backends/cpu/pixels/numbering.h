/* Between a pixel's number and its place: on a face, with NEST's x and y, or on a ring. */
#pragma once

#include "spi_pixels.h"

#include <math.h>

typedef struct face_place {
    int64_t face, x, y;
} face_place;

/* Rings count from 1 at the north pole, and `along` from 0. */
typedef struct ring_place {
    int64_t ring, along;
} ring_place;

static const uint64_t bit_groups[] = {0x5555555555555555, 0x3333333333333333, 0x0F0F0F0F0F0F0F0F,
                                      0x00FF00FF00FF00FF, 0x0000FFFF0000FFFF, 0x00000000FFFFFFFF};

static inline int64_t to_even_bits(int64_t value) {
    uint64_t bits = (uint64_t)value;
    for (int level = 4; level >= 0; level--)
        bits = (bits | bits << (1 << level)) & bit_groups[level];
    return (int64_t)bits;
}

static inline int64_t from_even_bits(int64_t value) {
    uint64_t bits = (uint64_t)value & bit_groups[0];
    for (int level = 0; level < 5; level++)
        bits = (bits | bits >> (1 << level)) & bit_groups[level + 1];
    return (int64_t)bits;
}

static inline int64_t rings_from_pole(int64_t nside, int64_t ring) {
    return ring > 2 * nside ? 4 * nside - ring : ring;
}

static inline int64_t quarter_length(int64_t nside, int64_t ring) {
    const int64_t from_pole = rings_from_pole(nside, ring);
    return from_pole < nside ? from_pole : nside;
}

/* 1 if the ring starts half a pixel east of longitude 0. */
static inline int64_t half_steps(int64_t nside, int64_t ring) {
    return rings_from_pole(nside, ring) < nside ? 1 : ~(ring + nside) & 1;
}

static inline ring_place face_to_ring(int64_t nside, face_place at) {
    const int64_t ring = ((at.face >> 2) + 2) * nside - at.x - at.y - 1;
    const int64_t quarter = quarter_length(nside, ring);
    const int64_t eighths = 2 * (at.face & 3) + (at.face >> 2 == 1 ? 0 : 1);
    const int64_t twice = eighths * quarter + at.x - at.y - half_steps(nside, ring);
    return (ring_place){ring, (twice < 0 ? twice + 8 * quarter : twice) >> 1};
}

static inline int64_t ring_start(int64_t nside, int64_t ring) {
    const int64_t from_south = 4 * nside - ring;
    if (ring < nside)
        return 2 * ring * (ring - 1);
    if (from_south < nside)
        return 12 * nside * nside - 2 * from_south * (from_south + 1);
    return 2 * nside * (2 * ring - nside - 1);
}

static inline int64_t number_of(spi_healpix grid, face_place at) {
    const int64_t nside = grid.nside;
    if (grid.order == GEODET_ORDER_RING) {
        const ring_place on = face_to_ring(nside, at);
        return ring_start(nside, on.ring) + on.along;
    }
    const int64_t before = at.face * nside * nside;
    if (grid.order == GEODET_ORDER_NEST)
        return before + to_even_bits(at.x) + 2 * to_even_bits(at.y);
    const int64_t x = at.x ^ (grid.order & SPI_XY_FLIPS_X ? nside - 1 : 0);
    const int64_t y = at.y ^ (grid.order & SPI_XY_FLIPS_Y ? nside - 1 : 0);
    return before + (grid.order & SPI_XY_SWAPS ? x * nside + y : y * nside + x);
}

/* Of a ring of any other grid, counted from 0. */
static inline int64_t latlon_start(const spi_latlon *grid, int64_t ring) {
    return grid->starts ? (int64_t)grid->starts[ring] : ring * grid->longitudes;
}

/* The last of `count` rising numbers that is at most `value`, or 0. It has no branch, since values
 * come in any order. */
static inline int64_t last_at_most(const double *numbers, int64_t count, double value) {
    const double *first = numbers;
    for (int64_t left = count; left > 1; left -= left / 2)
        first = first[left / 2] <= value ? first + left / 2 : first;
    return first - numbers;
}

static inline ring_place ring_place_in_ring_order(int64_t nside, int64_t pixel) {
    const bool south = pixel >= 6 * nside * nside;
    const int64_t from_end = south ? 12 * nside * nside - 1 - pixel : pixel;
    int64_t ring = (from_end + 2 * nside * (nside + 1)) / (4 * nside);
    if (ring < nside) {
        /* The root may round across the end of a ring. */
        ring = (int64_t)((1 + sqrt(1 + 2 * (double)from_end)) / 2);
        ring += (from_end >= 2 * ring * (ring + 1)) - (from_end < 2 * ring * (ring - 1));
    }
    ring = south ? 4 * nside - ring : ring;
    return (ring_place){ring, pixel - ring_start(nside, ring)};
}

static inline ring_place ring_place_of(spi_healpix grid, int64_t pixel) {
    const int64_t nside = grid.nside;
    if (grid.order == GEODET_ORDER_RING)
        return ring_place_in_ring_order(nside, pixel);
    const int bits = __builtin_ctzll((unsigned long long)nside);
    const int64_t within = pixel & (nside * nside - 1);
    face_place at = {pixel >> 2 * bits, from_even_bits(within), from_even_bits(within >> 1)};
    if (grid.order != GEODET_ORDER_NEST) {
        const int64_t parts[] = {within & (nside - 1), within >> bits};
        const bool swaps = grid.order & SPI_XY_SWAPS;
        at.x = parts[swaps] ^ (grid.order & SPI_XY_FLIPS_X ? nside - 1 : 0);
        at.y = parts[!swaps] ^ (grid.order & SPI_XY_FLIPS_Y ? nside - 1 : 0);
    }
    return face_to_ring(nside, at);
}

// A pixel's number in each order, from its face and NEST's x and y.
#ifndef GEODET_CUDA_PIXELS_ORDERS_CUH
#define GEODET_CUDA_PIXELS_ORDERS_CUH

#include "../numbers.cuh"
#include "kernels.h"

struct Place {
    int face;
    int x;
    int y;
};

DEVICE_INLINE uint64_t spread_bits(int value) {
    auto bits = uint64_t(value);
    bits = (bits | bits << 16) & 0x0000FFFF0000FFFF;
    bits = (bits | bits << 8) & 0x00FF00FF00FF00FF;
    bits = (bits | bits << 4) & 0x0F0F0F0F0F0F0F0F;
    bits = (bits | bits << 2) & 0x3333333333333333;
    return (bits | bits << 1) & 0x5555555555555555;
}

DEVICE_INLINE int even_bits(uint64_t bits) {
    bits &= 0x5555555555555555;
    bits = (bits | bits >> 1) & 0x3333333333333333;
    bits = (bits | bits >> 2) & 0x0F0F0F0F0F0F0F0F;
    bits = (bits | bits >> 4) & 0x00FF00FF00FF00FF;
    bits = (bits | bits >> 8) & 0x0000FFFF0000FFFF;
    return int(uint32_t(bits | bits >> 16));
}

// A place along its ring. `halves` is the longitude in half pixels, from 0 up to 8 * quarter.
struct RingPlace {
    int64_t ring; // from 1 in the north
    int64_t quarter;
    int64_t halves;
};

DEVICE_INLINE RingPlace ring_place(int64_t nside, Place it) {
    const int64_t ring = (it.face / 4 + 2) * nside - 1 - it.x - it.y;
    const int64_t quarter = min(min(ring, 4 * nside - ring), nside);
    const int64_t halves = (2 * (it.face % 4) + int(it.face / 4 != 1)) * quarter + (it.x - it.y);
    return {ring, quarter, halves < 0 ? halves + 8 * quarter : halves};
}

DEVICE_INLINE int64_t pixel_number(spi_healpix grid, Place it) {
    const int64_t nside = grid.nside;
    if (grid.order == GEODET_ORDER_RING) {
        const auto [ring, quarter, halves] = ring_place(nside, it);
        const int64_t before = ring > 3 * nside
                                   ? 12 * nside * nside - 2 * quarter * (quarter + 1)
                                   : 2 * quarter * (quarter - 1) + 4 * nside * (ring - quarter);
        return before + (halves >> 1);
    }
    if (grid.order == GEODET_ORDER_NEST)
        return it.face * nside * nside + int64_t(spread_bits(it.x) | spread_bits(it.y) << 1);
    const int64_t x = grid.order & SPI_XY_FLIPS_X ? nside - 1 - it.x : it.x;
    const int64_t y = grid.order & SPI_XY_FLIPS_Y ? nside - 1 - it.y : it.y;
    return it.face * nside * nside + (grid.order & SPI_XY_SWAPS ? x * nside + y : y * nside + x);
}

// The `number`-th place of a square of `side`, a power of two, counted so that neighbours in the
// count are mostly neighbours in the order. Rings run along the square's diagonals.
DEVICE_INLINE Place walk_square(geodet_order order, int64_t number, int side_bits) {
    const int last = (1 << side_bits) - 1;
    const int along = int(number) & last;
    const int across = int(number >> side_bits);
    if (order == GEODET_ORDER_RING)
        return {0, along, (across - along) & last};
    if (order == GEODET_ORDER_NEST)
        return {0, even_bits(uint64_t(number)), even_bits(uint64_t(number) >> 1)};
    return order & SPI_XY_SWAPS ? Place{0, across, along} : Place{0, along, across};
}

// The same over all faces.
DEVICE_INLINE Place walk_faces(geodet_order order, int64_t number, int side_bits) {
    Place place = walk_square(order, number & ((int64_t(1) << 2 * side_bits) - 1), side_bits);
    place.face = int(number >> 2 * side_bits);
    return place;
}

#endif

// A pixel's number in each order, from its face and NEST's x and y.
#pragma once

#include "common/numbers.cuh"
#include "spi_pixels.h"

#include <type_traits>

struct Place {
    int face;
    int x;
    int y;
};

// `Index` is uint32_t where a map's pixels count in it, which is several times faster.
template <typename Index>
DEVICE_INLINE Index spread_bits(int value) {
    auto bits = Index(value);
    if constexpr (sizeof(Index) == 8)
        bits = (bits | bits << 16) & 0x0000FFFF0000FFFF;
    bits = (bits | bits << 8) & Index(0x00FF00FF00FF00FF);
    bits = (bits | bits << 4) & Index(0x0F0F0F0F0F0F0F0F);
    bits = (bits | bits << 2) & Index(0x3333333333333333);
    return (bits | bits << 1) & Index(0x5555555555555555);
}

template <typename Index>
DEVICE_INLINE int even_bits(Index bits) {
    bits &= Index(0x5555555555555555);
    bits = (bits | bits >> 1) & Index(0x3333333333333333);
    bits = (bits | bits >> 2) & Index(0x0F0F0F0F0F0F0F0F);
    bits = (bits | bits >> 4) & Index(0x00FF00FF00FF00FF);
    bits = (bits | bits >> 8) & Index(0x0000FFFF0000FFFF);
    return int(sizeof(Index) == 8 ? uint32_t(bits | bits >> 16) : uint32_t(bits));
}

// A place along its ring. `halves` is the longitude in half pixels, from 0 up to 8 * quarter.
template <typename Count = int64_t>
struct RingPlace {
    Count ring; // from 1 in the north
    Count quarter;
    Count halves;
};

template <typename Count>
DEVICE_INLINE RingPlace<Count> ring_place(Count nside, Place on_face) {
    const Count row = on_face.face >> 2;
    const Count ring = (row + 2) * nside - 1 - on_face.x - on_face.y;
    const Count quarter = min(min(ring, 4 * nside - ring), nside);
    const Count halves =
        (2 * (on_face.face & 3) + int(row != 1)) * quarter + (on_face.x - on_face.y);
    return {ring, quarter, halves < 0 ? halves + 8 * quarter : halves};
}

template <typename Index>
DEVICE_INLINE Index ring_start(Index nside, Index ring) {
    const Index quarter = min(min(ring, 4 * nside - ring), nside);
    return ring > 3 * nside ? 12 * nside * nside - 2 * quarter * (quarter + 1)
                            : 2 * quarter * (quarter - 1) + 4 * nside * (ring - quarter);
}

template <typename Index = int64_t>
DEVICE_INLINE Index pixel_number(spi_healpix grid, Place on_face) {
    const auto nside = Index(grid.nside);
    if (grid.order == GEODET_ORDER_RING) {
        const auto place = ring_place(std::make_signed_t<Index>(nside), on_face);
        return ring_start(nside, Index(place.ring)) + Index(place.halves >> 1);
    }
    if (grid.order == GEODET_ORDER_NEST)
        return on_face.face * nside * nside +
               (spread_bits<Index>(on_face.x) | spread_bits<Index>(on_face.y) << 1);
    const Index x = grid.order & SPI_XY_FLIPS_X ? nside - 1 - on_face.x : on_face.x;
    const Index y = grid.order & SPI_XY_FLIPS_Y ? nside - 1 - on_face.y : on_face.y;
    return on_face.face * nside * nside +
           (grid.order & SPI_XY_SWAPS ? x * nside + y : y * nside + x);
}

// Of a ring of any other grid, counted from 0.
DEVICE_INLINE int64_t latlon_start(const spi_latlon &grid, int64_t ring) {
    return grid.starts ? int64_t(grid.starts[ring]) : ring * grid.longitudes;
}

// The last of `count` rising numbers that is at most `value`, or -1.
DEVICE_INLINE int last_at_most(const double *numbers, int count, double value) {
    int found = -1;
    for (int after = count; after - found > 1;) {
        const int middle = found + (after - found) / 2;
        (numbers[middle] <= value ? found : after) = middle;
    }
    return found;
}

// Of a ring's `index`-th pixel, for an nside below 2^28.
DEVICE_INLINE Place place_on_ring(int side_bits, int ring, int index) {
    const int nside = 1 << side_bits;
    const int quarter = min(ring, 4 * nside - ring);
    if (quarter < nside) {
        const int face =
            int(index >= quarter) + int(index >= 2 * quarter) + int(index >= 3 * quarter);
        const int along = index - face * quarter;
        return ring < nside ? Place{face, nside - quarter + along, nside - 1 - along}
                            : Place{8 + face, along, quarter - 1 - along};
    }
    // In the belt, x and y run on from face 4 through all the others.
    const int x = index + ((3 * nside - ring) >> 1);
    const int y = 3 * nside - 1 - ring - x;
    const int east = x >> side_bits;
    const int north = y >> side_bits;
    return {4 * (1 - east - north) + (min(east, -north) & 3), x & (nside - 1), y & (nside - 1)};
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

// For any order but RING.
DEVICE_INLINE Place place_of_number(geodet_order order, int64_t pixel, int side_bits) {
    const Place place = walk_faces(order, pixel, side_bits);
    const int last = order == GEODET_ORDER_NEST ? 0 : (1 << side_bits) - 1;
    return {place.face, place.x ^ (order & SPI_XY_FLIPS_X ? last : 0),
            place.y ^ (order & SPI_XY_FLIPS_Y ? last : 0)};
}

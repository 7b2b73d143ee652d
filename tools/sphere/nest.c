#include "nest.h"

static int64_t even_bits(uint64_t bits) {
    bits &= 0x5555555555555555U;
    bits = (bits | bits >> 1) & 0x3333333333333333U;
    bits = (bits | bits >> 2) & 0x0f0f0f0f0f0f0f0fU;
    bits = (bits | bits >> 4) & 0x00ff00ff00ff00ffU;
    bits = (bits | bits >> 8) & 0x0000ffff0000ffffU;
    return (int64_t)((bits | bits >> 16) & 0xffffffffU);
}

/* The twelve faces lie in three rows of four. From a face's southern corner, x runs north-east and
 * y north-west, so x + y counts rings and x - y counts half pixels along a ring. */
int64_t ring_of_nest(int64_t nside, int64_t pixel) {
    const int face_bits = 2 * __builtin_ctzll((uint64_t)nside);
    const int64_t face = pixel >> face_bits;
    const uint64_t within = (uint64_t)(pixel - (face << face_bits));
    const int64_t x = even_bits(within);
    const int64_t y = even_bits(within >> 1);
    const int64_t row = face / 4;

    const int64_t ring = (row + 2) * nside - 1 - x - y; /* from 1 at the north pole */
    const int64_t from_south = 4 * nside - ring;
    int64_t quarter = nside; /* pixels in a quarter of the ring */
    int64_t first = 2 * nside * (nside - 1) + 4 * nside * (ring - nside);
    if (ring < nside) {
        quarter = ring;
        first = 2 * ring * (ring - 1);
    } else if (from_south < nside) {
        quarter = from_south;
        first = 12 * nside * nside - 2 * from_south * (from_south + 1);
    }

    /* Faces of the middle row are centred on phi = 0, pi/2 ..., and the others between those. */
    const int64_t centre = (2 * (face % 4) + (row != 1)) * quarter;
    const int64_t half_pixels = centre + x - y;
    return first + (half_pixels < 0 ? half_pixels + 8 * quarter : half_pixels) / 2;
}

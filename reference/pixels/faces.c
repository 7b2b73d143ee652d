#include "faces.h"

int64_t ring_quarter(int64_t nside, int64_t ring) {
    return ring < nside ? ring : ring > 3 * nside ? 4 * nside - ring : nside;
}

int64_t pixels_before_ring(int64_t nside, int64_t ring) {
    const int64_t quarter = ring_quarter(nside, ring);
    if (ring > 3 * nside)
        return 12 * nside * nside - 2 * quarter * (quarter + 1);
    return 2 * quarter * (quarter - 1) + 4 * nside * (ring - quarter);
}

int64_t ring_shift(int64_t nside, int64_t ring) {
    return ring_quarter(nside, ring) < nside || (ring - nside) % 2 == 0;
}

static int64_t ring_number(int64_t nside, face_pixel it) {
    const int64_t row = it.face / 4;
    const int64_t ring = (row + 2) * nside - 1 - it.x - it.y;
    const int64_t quarter = ring_quarter(nside, ring);
    /* The longitude, in half pixels of this ring. */
    const int64_t halves = (2 * (it.face % 4) + (row != 1)) * quarter + it.x - it.y;
    return pixels_before_ring(nside, ring) +
           (halves - ring_shift(nside, ring) + 8 * quarter) / 2 % (4 * quarter);
}

static face_pixel flipped(spi_healpix grid, face_pixel it) {
    return (face_pixel){it.face, grid.order & SPI_XY_FLIPS_X ? grid.nside - 1 - it.x : it.x,
                        grid.order & SPI_XY_FLIPS_Y ? grid.nside - 1 - it.y : it.y};
}

static face_pixel swapped(spi_healpix grid, face_pixel it) {
    return grid.order & SPI_XY_SWAPS ? (face_pixel){it.face, it.y, it.x} : it;
}

int64_t pixel_number(spi_healpix grid, face_pixel it) {
    if (grid.order == GEODET_ORDER_RING)
        return ring_number(grid.nside, it);
    if (grid.order != GEODET_ORDER_NEST) {
        it = swapped(grid, flipped(grid, it));
        return (it.face * grid.nside + it.y) * grid.nside + it.x;
    }
    int64_t number = it.face;
    for (int64_t bit = grid.nside / 2; bit > 0; bit /= 2)
        number = 4 * number + (it.y & bit ? 2 : 0) + (it.x & bit ? 1 : 0);
    return number;
}

face_pixel pixel_on_face(spi_healpix grid, int64_t number) {
    const int64_t nside = grid.nside;
    face_pixel it = {number / nside / nside, 0, 0};
    if (grid.order != GEODET_ORDER_NEST)
        return flipped(
            grid, swapped(grid, (face_pixel){it.face, number % nside, number / nside % nside}));
    for (int64_t bit = 1; bit < nside; bit *= 2, number /= 4) {
        it.x += number & 1 ? bit : 0;
        it.y += number & 2 ? bit : 0;
    }
    return it;
}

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

static int64_t ring_number(int64_t nside, face_pixel pixel) {
    const int64_t row = pixel.face / 4;
    const int64_t ring = (row + 2) * nside - 1 - pixel.x - pixel.y;
    const int64_t quarter = ring_quarter(nside, ring);
    /* The longitude, in half pixels of this ring. */
    const int64_t halves = (2 * (pixel.face % 4) + (row != 1)) * quarter + pixel.x - pixel.y;
    return pixels_before_ring(nside, ring) +
           (halves - ring_shift(nside, ring) + 8 * quarter) / 2 % (4 * quarter);
}

/* Solves ring_number's two equations on each face in turn. */
face_pixel pixel_on_ring(int64_t nside, int64_t ring, int64_t along) {
    const int64_t quarter = ring_quarter(nside, ring);
    for (int64_t face = 0;; face++) {
        const int64_t sum = (face / 4 + 2) * nside - 1 - ring;
        const int64_t east =
            2 * along + ring_shift(nside, ring) - (2 * (face % 4) + (face / 4 != 1)) * quarter;
        const int64_t difference = (east + 12 * quarter) % (8 * quarter) - 4 * quarter;
        const face_pixel pixel = {face, (sum + difference) / 2, (sum - difference) / 2};
        if (face == 11 || (pixel.x >= 0 && pixel.x < nside && pixel.y >= 0 && pixel.y < nside))
            return pixel;
    }
}

static face_pixel flipped(spi_healpix grid, face_pixel pixel) {
    return (face_pixel){pixel.face,
                        grid.order & SPI_XY_FLIPS_X ? grid.nside - 1 - pixel.x : pixel.x,
                        grid.order & SPI_XY_FLIPS_Y ? grid.nside - 1 - pixel.y : pixel.y};
}

static face_pixel swapped(spi_healpix grid, face_pixel pixel) {
    return grid.order & SPI_XY_SWAPS ? (face_pixel){pixel.face, pixel.y, pixel.x} : pixel;
}

int64_t pixel_number(spi_healpix grid, face_pixel pixel) {
    if (grid.order == GEODET_ORDER_RING)
        return ring_number(grid.nside, pixel);
    if (grid.order != GEODET_ORDER_NEST) {
        pixel = swapped(grid, flipped(grid, pixel));
        return (pixel.face * grid.nside + pixel.y) * grid.nside + pixel.x;
    }
    int64_t number = pixel.face;
    for (int64_t bit = grid.nside / 2; bit > 0; bit /= 2)
        number = 4 * number + (pixel.y & bit ? 2 : 0) + (pixel.x & bit ? 1 : 0);
    return number;
}

face_pixel pixel_on_face(spi_healpix grid, int64_t number) {
    const int64_t nside = grid.nside;
    face_pixel pixel = {number / nside / nside, 0, 0};
    if (grid.order != GEODET_ORDER_NEST)
        return flipped(
            grid, swapped(grid, (face_pixel){pixel.face, number % nside, number / nside % nside}));
    for (int64_t bit = 1; bit < nside; bit *= 2, number /= 4) {
        pixel.x += number & 1 ? bit : 0;
        pixel.y += number & 2 ? bit : 0;
    }
    return pixel;
}

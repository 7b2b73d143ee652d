/* HEALPix's twelve faces (Gorski et al., 2005): four around each pole, and four on the equator. */
#pragma once

#include "spi_pixels.h"

/* From the face's southern corner, x runs to the eastern one and y to the western. */
typedef struct face_pixel {
    int64_t face, x, y;
} face_pixel;

int64_t pixel_number(spi_healpix grid, face_pixel pixel);

/* The other way, for any order but RING. */
face_pixel pixel_on_face(spi_healpix grid, int64_t number);

/* A ring's pixels count eastward from 0. */
face_pixel pixel_on_ring(int64_t nside, int64_t ring, int64_t along);

/* Rings count from 1 at the north pole. A ring has four times this many pixels. */
int64_t ring_quarter(int64_t nside, int64_t ring);
int64_t pixels_before_ring(int64_t nside, int64_t ring);

/* 1 if the ring's first centre is half a pixel east of longitude 0, and 0 if it is on it. */
int64_t ring_shift(int64_t nside, int64_t ring);

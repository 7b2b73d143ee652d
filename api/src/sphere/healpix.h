/* HEALPix's rings (Gorski et al., 2005), from 1 at the pole to 2 * nside at the equator. */
#pragma once

#include "runtime/error.h"

#include <stdbool.h>

typedef struct healpix_ring {
    long double cosine;
    long double sine;
    long double versine;
    int64_t length;
    int64_t first; /* pixel, in RING order */
    bool shifted;
} healpix_ring;

healpix_ring healpix_ring_at(int64_t nside, int64_t ring);

/* Sets w[ring - 1] for the 2 * nside rings, where a pixel weighs (1 + w) * 4 pi / pixels. */
geodet_status healpix_ring_weights(int64_t nside, double *w, spi_error *error);

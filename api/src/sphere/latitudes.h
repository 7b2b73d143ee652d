/* The rings and quadratures of latitude-longitude grids. */
#pragma once

#include <geodet/grid.h>

typedef struct latitude {
    long double cosine;
    long double versine;
    long double weight; /* those of all rings add up to 2 */
} latitude;

/* Ring `ring` of `rings`, from 0 in the north up to the equator. It takes time in proportion to
 * `rings`. */
latitude latitude_at(geodet_latitudes kind, int64_t rings, int64_t ring);

#include "healpix.h"

#include <math.h>

healpix_ring healpix_ring_at(int64_t nside, int64_t ring) {
    healpix_ring found;
    /* The versine is a ratio of integers, so neither it nor the cosine suffers cancellation. */
    int64_t numerator = 0;
    int64_t denominator = 0;
    if (ring < nside) {
        numerator = ring * ring;
        denominator = 3 * nside * nside;
        found.length = 4 * ring;
        found.first = 2 * ring * (ring - 1);
        found.shifted = true;
    } else {
        numerator = 2 * ring - nside;
        denominator = 3 * nside;
        found.length = 4 * nside;
        found.first = 2 * nside * (nside - 1) + (ring - nside) * found.length;
        found.shifted = (ring - nside) % 2 == 0;
    }
    found.versine = (long double)numerator / denominator;
    found.cosine = (long double)(denominator - numerator) / denominator;
    found.sine = sqrtl(found.versine * (1 + found.cosine));
    return found;
}

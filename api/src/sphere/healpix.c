#include "healpix.h"

#include <math.h>

healpix_ring healpix_ring_at(int64_t nside, int64_t ring) {
    healpix_ring it;
    /* The versine is a ratio of integers, so neither it nor the cosine suffers cancellation. */
    int64_t numerator = 0;
    int64_t denominator = 0;
    if (ring < nside) {
        numerator = ring * ring;
        denominator = 3 * nside * nside;
        it.length = 4 * ring;
        it.first = 2 * ring * (ring - 1);
        it.shifted = true;
    } else {
        numerator = 2 * ring - nside;
        denominator = 3 * nside;
        it.length = 4 * nside;
        it.first = 2 * nside * (nside - 1) + (ring - nside) * it.length;
        it.shifted = (ring - nside) % 2 == 0;
    }
    it.versine = (long double)numerator / denominator;
    it.cosine = (long double)(denominator - numerator) / denominator;
    it.sine = sqrtl(it.versine * (1 + it.cosine));
    return it;
}

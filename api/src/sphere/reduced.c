#include "reduced.h"

#include <math.h>
#include <stdbool.h>

/* An order aliases onto one at least as far beyond half of the ring, so analysis errs by about the
 * square of exp(-this). Every ring of an octahedral grid has 10.4 or more. */
enum { LEAST_DECAY = 10 };

/* Beyond the turning point (l + 1/2) sin(theta), the harmonics fall at least as fast as the Bessel
 * function J(m) of that point, whose logarithm is Debye's. */
static bool holds_degree(int64_t length, double sine, int64_t degree) {
    const int64_t first_aliased = (length + 1) / 2;
    const double m = (double)first_aliased;
    const double turning = ((double)degree + 0.5) * sine;
    return first_aliased > degree ||
           (m > turning && m * acosh(m / turning) - sqrt(m * m - turning * turning) >= LEAST_DECAY);
}

int64_t reduced_lmax(const int64_t *starts, int64_t rings) {
    int64_t lmax = (rings - 1) / 2;
    for (int64_t ring = 0; ring < rings; ring++) {
        const double sine = sin(M_PI * ((double)ring + 0.75) / ((double)rings + 0.5));
        while (!holds_degree(starts[ring + 1] - starts[ring], sine, lmax))
            lmax--;
    }
    return lmax;
}

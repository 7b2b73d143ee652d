#include "spin.h"

#include <math.h>

enum { REALS = 4 * LANES }; /* of one degree */

/* They lower one parameter of Jacobi's polynomials by 2, to b. Returns how many there are. */
static int find_rotations(const spin_sweeps *sweeps, int64_t sweep) {
    const int count = (int)(sweeps->degrees + sweeps->count - 1 - sweep);
    const double a = (double)sweeps->scalar_order;
    const double b = a + 2 * (double)sweep;
    double *restrict sines = sweeps->sines;
    double *restrict cosines = sweeps->cosines;
    for (int n = 0; n < count; n++) {
        const double inverse = 1 / ((n + b + 2) * (n + a + b + 2));
        sines[n] = sqrt((n + 1) * (n + a + 1) * inverse);
        cosines[n] = sqrt((b + 1) * (2 * n + a + b + 3) * inverse);
    }
    return count;
}

/* At a low order the carry lasts through all degrees, so in float32 it would gather their
 * roundings. */
INLINE void rotate(double sine, double cosine, const real *restrict from, real *restrict to,
                   double *restrict carry) {
    _Pragma("omp simd") for (int i = 0; i < REALS; i++) {
        const double value = from[i];
        to[i] = (real)(sine * value + cosine * carry[i]);
        carry[i] = cosine * value - sine * carry[i];
    }
}

void spin_to_scalar(const spin_sweeps *sweeps, number *terms) {
    real(*degrees)[REALS] = (real(*)[REALS])terms;
    for (int64_t sweep = sweeps->count - 1; sweep >= 0; sweep--) {
        double carry[REALS] = {0};
        for (int n = find_rotations(sweeps, sweep) - 1; n >= 0; n--)
            rotate(sweeps->sines[n], sweeps->cosines[n], degrees[n], degrees[n + 1], carry);
        for (int i = 0; i < REALS; i++)
            degrees[0][i] = (real)carry[i];
    }
}

void spin_from_scalar(const spin_sweeps *sweeps, number *terms) {
    real(*degrees)[REALS] = (real(*)[REALS])terms;
    for (int64_t sweep = 0; sweep < sweeps->count; sweep++) {
        double carry[REALS];
        for (int i = 0; i < REALS; i++)
            carry[i] = degrees[0][i];
        const int count = find_rotations(sweeps, sweep);
        for (int n = 0; n < count; n++)
            rotate(sweeps->sines[n], sweeps->cosines[n], degrees[n + 1], degrees[n], carry);
    }
}

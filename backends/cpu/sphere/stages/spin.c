#include "spin.h"

enum { REALS = 4 * LANES }; /* of one degree */

/* They lower one parameter of Jacobi's polynomials by 2, to b. Returns how many there are. */
static int find_rotations(const spin_sweeps *sweeps, int64_t sweep) {
    const int count = (int)(sweeps->degrees + sweeps->count - 1 - sweep);
    const int64_t a = sweeps->scalar_order;
    const int64_t b = a + 2 * sweep;
    const double *restrict root = sweeps->tables->roots;
    const double *restrict inverse_root = sweeps->tables->inverse_roots;
    double *restrict sines = sweeps->sines;
    double *restrict cosines = sweeps->cosines;
    _Pragma("omp simd") for (int64_t n = 0; n < count; n++) {
        const double common = inverse_root[n + b + 2] * inverse_root[n + a + b + 2];
        sines[n] = root[n + 1] * root[n + a + 1] * common;
        cosines[n] = root[b + 1] * root[2 * n + a + b + 3] * common;
    }
    return count;
}

/* What a rotation hands to the next, in float64 or in the lanes' precision. */
typedef struct carry {
    double wide[REALS];
    real narrow[REALS];
} carry;

/* Each product with the carry comes first, so that it is the one that is fused. */
INLINE void rotate(double sine, double cosine, const real *restrict from, real *restrict to,
                   carry *restrict held, bool wide) {
    _Pragma("omp simd") for (int i = 0; i < REALS; i++) {
        if (wide) {
            const double turned = sine * held->wide[i];
            to[i] = (real)(sine * (double)from[i] + cosine * held->wide[i]);
            held->wide[i] = cosine * (double)from[i] - turned;
        } else {
            const real turned = (real)sine * held->narrow[i];
            to[i] = (real)sine * from[i] + (real)cosine * held->narrow[i];
            held->narrow[i] = (real)cosine * from[i] - turned;
        }
    }
}

INLINE void sweep_as(const spin_sweeps *sweeps, int count, real (*degrees)[REALS], bool transposed,
                     bool wide) {
    carry held;
    for (int i = 0; i < REALS; i++)
        held.wide[i] = held.narrow[i] = transposed ? degrees[0][i] : 0;
    for (int done = 0; done < count; done++) {
        const int n = transposed ? done : count - 1 - done;
        rotate(sweeps->sines[n], sweeps->cosines[n], degrees[n + transposed],
               degrees[n + !transposed], &held, wide);
    }
    for (int i = 0; !transposed && i < REALS; i++)
        degrees[0][i] = wide ? (real)held.wide[i] : held.narrow[i];
}

/* The carry lasts for about 1 / cosine^2 degrees, and in float32 would gather their roundings. */
INLINE void run_sweep(const spin_sweeps *sweeps, int64_t sweep, number *terms, bool transposed) {
    const int count = find_rotations(sweeps, sweep);
    if (LANE_BITS == 32 && sweeps->cosines[count - 1] < 0.25)
        sweep_as(sweeps, count, (real(*)[REALS])terms, transposed, true);
    else
        sweep_as(sweeps, count, (real(*)[REALS])terms, transposed, false);
}

void spin_to_scalar(const spin_sweeps *sweeps, number *terms) {
    for (int64_t sweep = sweeps->count - 1; sweep >= 0; sweep--)
        run_sweep(sweeps, sweep, terms, false);
}

void spin_from_scalar(const spin_sweeps *sweeps, number *terms) {
    for (int64_t sweep = 0; sweep < sweeps->count; sweep++)
        run_sweep(sweeps, sweep, terms, true);
}

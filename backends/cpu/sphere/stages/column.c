/* The constants of the recurrence. With eps(l)^2 = (l^2 - m^2) / (4 l^2 - 1),
 *
 *     x lambda(l) = eps(l + 1) lambda(l + 1) + eps(l) lambda(l - 1).
 *
 * Used twice, that links every other degree. With a spin s it is used once, eps(l)^2 has the
 * further factor 1 - s^2 / l^2, and x becomes x + m s / (l (l + 1)). The scales make the factor of
 * p[k - 1] equal to -1. Computing all this takes no longer than reading it from memory would. */
#include "column.h"

#include <math.h>

INLINE double eps_squared(double l, double m) {
    return (l - m) * (l + m) / (4 * l * l - 1);
}

/* A link is the factor of the next row in (v + offset) times this one. */
static void link_scalar_rows(double m, int rows, double *restrict links, double *restrict offsets,
                             double *restrict own, double *restrict next) {
    for (int k = 0; k <= rows; k++)
        own[k] = eps_squared(m + 2 * k + 1, m);
    for (int k = 0; k < rows; k++) {
        const double above = eps_squared(m + 2 * k + 2, m);
        links[k] = sqrt(above * own[k + 1]);
        offsets[k] = -(own[k] + above);
        next[k] = sqrt(above);
    }
    for (int k = 0; k < rows; k++)
        own[k] = sqrt(own[k]);
}

static void link_spin_rows(double m, double s, int rows, double *restrict links,
                           double *restrict offsets, double *restrict own, double *restrict next) {
    const double lowest = m > s ? m : s;
    for (int k = 0; k < rows; k++) {
        const double l = lowest + k + 1;
        links[k] = sqrt(eps_squared(l, m) * ((l - s) * (l + s))) / l;
        offsets[k] = m * s / (l * (l - 1));
        own[k] = 1;
        next[k] = 0;
    }
}

static void find_first_side(const column *it, int rows) {
    double *restrict a = it->a;
    double *restrict b = it->b[0];
    double *restrict scale = it->scale;
    const int32_t spin = it->plan->problem.spin;
    if (spin)
        link_spin_rows((double)it->m, spin, rows, a, b, it->own, it->next);
    else
        link_scalar_rows((double)it->m, rows, a, b, it->own, it->next);
    it->next[-1] = 0;
    /* The divisions come first, so that they are not in the chain. */
    for (int k = 1; k < rows; k++)
        scale[k + 1] = a[k - 1] / a[k];
    scale[0] = scale[1] = 1;
    for (int k = 2; k <= rows; k++)
        scale[k] *= scale[k - 2];
    for (int k = 0; k < rows; k++) {
        a[k] = scale[k] / (a[k] * scale[k + 1]);
        b[k] *= a[k];
    }
    for (int k = 0; k < rows; k++) {
        it->own[k] *= scale[k];
        it->next[k] *= scale[k];
    }
}

void column_find_constants(const column *it) {
    const int rows = (int)padded(it->rows, CHUNK);
    if (it->side == 0)
        find_first_side(it, rows);
    else
        for (int k = 0; k < rows; k++)
            it->b[0][k] = -it->b[0][k];
    for (int k = 0; k < rows; k++)
        it->b[1][k] = it->a[k] + it->b[0][k];
}

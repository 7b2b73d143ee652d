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

static void find_first_side(const column *recursion, int rows) {
    double *restrict a = recursion->a;
    double *restrict b = recursion->b[0];
    double *restrict scale = recursion->scale;
    const int32_t spin = recursion->plan->problem.spin;
    if (spin)
        link_spin_rows((double)recursion->m, spin, rows, a, b, recursion->own, recursion->next);
    else
        link_scalar_rows((double)recursion->m, rows, a, b, recursion->own, recursion->next);
    recursion->next[-1] = 0;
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
        recursion->own[k] *= scale[k];
        recursion->next[k] *= scale[k];
    }
}

void column_find_constants(const column *recursion) {
    const int rows = (int)padded(recursion->rows, CHUNK);
    if (recursion->side == 0)
        find_first_side(recursion, rows);
    else
        for (int k = 0; k < rows; k++)
            recursion->b[0][k] = -recursion->b[0][k];
    for (int k = 0; k < rows; k++)
        recursion->b[1][k] = recursion->a[k] + recursion->b[0][k];
}

/* The constants of the recurrence. With eps(l)^2 = (l^2 - m^2) / (4 l^2 - 1),
 *
 *     x lambda(l) = eps(l + 1) lambda(l + 1) + eps(l) lambda(l - 1).
 *
 * Used twice, that links every other degree. The scales make the factor of p[k - 1] equal to -1.
 * Computing all this takes no longer than reading it from memory would. */
#include "column.h"

#include <math.h>

INLINE double eps_squared(double l, double m) {
    return (l - m) * (l + m) / (4 * l * l - 1);
}

/* A link is the factor of the next row in (x^2 + offset) times this one. */
static void link_rows(double m, int rows, double *restrict links, double *restrict offsets,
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

/* rise[k] is p[k + 1] / p[k] where v is 0, and fall[k] is the inverse of the one before. */
static void find_ratios(const column *recursion, int rows, bool polar) {
    const double m = (double)recursion->m;
    const double *restrict a = recursion->a;
    double *restrict rise = recursion->rise[polar];
    double *restrict fall = recursion->fall[polar];
    for (int k = 0; k < rows; k++) {
        const double l = m + 2 * k + 1;
        const double common = a[k] / ((4 * l * l - 1) * (2 * l + 3));
        rise[k] = common * (2 * l - 1) * (l + 2 + m) * (polar ? l + 1 + m : m - l - 2);
        fall[k] = common * (2 * l + 3) * (l - 1 - m) * (polar ? l - m : 1 - l - m);
    }
}

void column_find_constants(const column *recursion) {
    const int rows = (int)padded(recursion->rows, CHUNK);
    double *restrict a = recursion->a;
    double *restrict b = recursion->b[0];
    double *restrict scale = recursion->scale;
    link_rows((double)recursion->m, rows, a, b, recursion->own, recursion->next);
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
    for (int k = 0; k < rows; k++)
        recursion->b[1][k] = a[k] + b[k];
    const int64_t last = recursion->plan->problem.pair_count - 1;
    if (needs_differences(recursion, last, false))
        find_ratios(recursion, rows, false);
    if (needs_differences(recursion, least(recursion->first_pair, last), true))
        find_ratios(recursion, rows, true);
}

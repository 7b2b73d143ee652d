/* A ring on the pole, where the recurrence has a double root and loses digits. There, only the
 * functions with m equal to the spin are not 0, and their size is sqrt((2 l + 1) / (4 pi)). */
#include "column.h"

#include <math.h>

static real function_at_pole(const column *recursion, int64_t k, int which) {
    const int64_t spin = recursion->plan->problem.spin;
    const int64_t l = spin ? spin + k : 2 * k + which;
    const double size = sqrt((double)(2 * l + 1) / (4 * M_PI));
    return (real)(spin % 2 && recursion->plan->problem.plain_phase ? -size : size);
}

static int64_t rows_at_pole(const column *recursion) {
    return recursion->m == recursion->plan->problem.spin &&
                   recursion->side == recursion->plan->lines - 1
               ? recursion->rows
               : 0;
}

void pole_synthesis(const column *recursion) {
    if (!recursion->plan->latitudes.has_pole)
        return;
    number sums[2] = {0};
    for (int64_t k = 0; k < rows_at_pole(recursion); k++)
        for (int which = 0; which < 2; which++)
            sums[which] = plus(sums[which], scaled(recursion->terms[2 * k + which],
                                                   function_at_pole(recursion, k, which)));
    deposit(recursion, 0, sums[0], sums[1]);
}

void pole_adjoint(const column *recursion) {
    if (!recursion->plan->latitudes.has_pole || rows_at_pole(recursion) == 0)
        return;
    number two[2];
    withdraw(recursion, 0, two);
    for (int64_t k = 0; k < recursion->rows; k++)
        for (int which = 0; which < 2; which++)
            recursion->terms[2 * k + which] =
                plus(recursion->terms[2 * k + which],
                     scaled(two[which], function_at_pole(recursion, k, which)));
}

/* A ring on the pole, where the recurrence has a double root and loses digits. There, only the
 * functions with m equal to the spin are not 0, and their size is sqrt((2 l + 1) / (4 pi)). */
#include "column.h"

#include <math.h>

static real function_at_pole(const column *it, int64_t k, int which) {
    const int64_t spin = it->plan->problem.spin;
    const int64_t l = spin ? spin + k : 2 * k + which;
    const double size = sqrt((double)(2 * l + 1) / (4 * M_PI));
    return (real)(spin % 2 && it->plan->problem.plain_phase ? -size : size);
}

static int64_t rows_at_pole(const column *it) {
    return it->m == it->plan->problem.spin && it->side == it->plan->lines - 1 ? it->rows : 0;
}

void pole_synthesis(const column *it) {
    if (!it->plan->latitudes.has_pole)
        return;
    number sums[2] = {0};
    for (int64_t k = 0; k < rows_at_pole(it); k++)
        for (int which = 0; which < 2; which++)
            sums[which] =
                plus(sums[which], scaled(it->terms[2 * k + which], function_at_pole(it, k, which)));
    deposit(it, 0, sums[0], sums[1]);
}

void pole_adjoint(const column *it) {
    if (!it->plan->latitudes.has_pole || rows_at_pole(it) == 0)
        return;
    number two[2];
    withdraw(it, 0, two);
    for (int64_t k = 0; k < it->rows; k++)
        for (int which = 0; which < 2; which++)
            it->terms[2 * k + which] =
                plus(it->terms[2 * k + which], scaled(two[which], function_at_pole(it, k, which)));
}

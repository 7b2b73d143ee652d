/* A ring on the pole, where the recurrence has a double root and loses digits. There, only the
 * functions of order 0 are not 0, and their size is sqrt((2 l + 1) / (4 pi)). */
#include "column.h"

#include <math.h>

static real function_at_pole(const column *recursion, int64_t l) {
    return (real)(recursion->phase * sqrt((double)(2 * l + 1) / (4 * M_PI)));
}

static int64_t degrees_at_pole(const column *recursion) {
    return recursion->m == 0 ? 2 * recursion->rows : 0;
}

void pole_synthesis(const column *recursion) {
    if (!recursion->plan->latitudes.has_pole)
        return;
    for (int map = 0; map < recursion->maps; map++) {
        number sums[2] = {0};
        for (int64_t l = 0; l < degrees_at_pole(recursion); l++)
            sums[l % 2] = plus(sums[l % 2], scaled(recursion->terms[l * recursion->maps + map],
                                                   function_at_pole(recursion, l)));
        deposit(recursion, 0, map, sums[0], sums[1]);
    }
}

void pole_adjoint(const column *recursion) {
    if (!recursion->plan->latitudes.has_pole || degrees_at_pole(recursion) == 0)
        return;
    for (int map = 0; map < recursion->maps; map++) {
        number two[2];
        withdraw(recursion, 0, map, two);
        for (int64_t l = 0; l < degrees_at_pole(recursion); l++) {
            number *term = &recursion->terms[l * recursion->maps + map];
            *term = plus(*term, scaled(two[l % 2], function_at_pole(recursion, l)));
        }
    }
}

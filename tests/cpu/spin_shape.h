#pragma once

#include "problem.h"

/* A view of the problem with the shapes that the spin needs: above 0, [fields, 2, length]. */
static inline test_problem shaped_for_spin(test_problem problem, int32_t spin) {
    geodet_array *arrays[] = {&problem.map, &problem.map_out, &problem.sets, &problem.sets_out};
    for (int i = 0; spin && i < 4; i++) {
        arrays[i]->ndim = 3;
        arrays[i]->shape[2] = arrays[i]->shape[1];
        arrays[i]->shape[1] = 2;
        arrays[i]->shape[0] /= 2;
    }
    return problem;
}

#include "panels.h"

#define UNROLLED _Pragma("GCC unroll 16")
#define OF_PATH(path) PANEL_KERNELS_OF(path)

typedef real reals __attribute__((vector_size(VECTOR_BYTES)));

enum { VECTORS = PANEL_ROWS * sizeof(real) / VECTOR_BYTES };

static inline void measure(const real *panel, const real *from, int dims, real *squared) {
    const reals *rows = (const reals *)panel;
    reals sums[VECTORS] = {0};
    for (int axis = 0; axis < dims; axis++, rows += VECTORS) {
        UNROLLED for (int i = 0; i < VECTORS; i++) {
            const reals step = rows[i] - from[axis];
            sums[i] += step * step;
        }
    }
    UNROLLED for (int i = 0; i < VECTORS; i++)((reals *)squared)[i] = sums[i];
}

static void lower_gaps(const real *panel, const real *const *samples, int count, int dims,
                       real *restrict gaps) {
    for (int sample = 0; sample < count; sample++) {
        _Alignas(64) real squared[PANEL_ROWS];
        measure(panel, samples[sample], dims, squared);
#pragma omp simd
        for (int slot = 0; slot < PANEL_ROWS; slot++)
            gaps[slot] = lesser(squared[slot], gaps[slot]);
    }
}

const panel_kernels OF_PATH(PATH) = {measure, lower_gaps};

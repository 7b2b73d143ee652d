/* The written distance, from one point to a panel's rows at once. Each lane adds up its own sum in
 * the written order. This folder is compiled for each path and precision. */
#pragma once

#include "points/products/products.h"
#include "points/rows/real.h"

/* Panels and their results are aligned to 64 bytes. */
typedef struct panel_kernels {
    void (*measure)(const real *panel, const real *from, int dims, real *squared);
    /* Lowers each row's gap to its squared distance from each sample, unless that is NaN. */
    void (*lower_gaps)(const real *panel, const real *const *samples, int count, int dims,
                       real *gaps);
} panel_kernels;

#define PANEL_KERNELS_OF(path) TYPED(panel_kernels_##path)
extern const panel_kernels FOR_EACH_PATH(PANEL_KERNELS_OF);

/* The functions of spin s and order m are orthogonal combinations of the scalar ones of order
 * |m - s|, by min(m, s) sweeps of plane rotations (Slevinsky, Appl. Comput. Harmon. Anal. 47,
 * 2019). Nothing is divided by sin(theta), so this holds up to the poles. */
#pragma once

#include "lanes.h"

typedef struct spin_sweeps {
    const latitude_tables *tables;
    int64_t count;
    int64_t scalar_order;
    int64_t degrees; /* with the spin; the scalar functions have `count` more */
    double *sines;   /* this and the next have room for them all */
    double *cosines;
} spin_sweeps;

#define spin_to_scalar OF_VARIANT(spin_to_scalar)
#define spin_from_scalar OF_VARIANT(spin_from_scalar)

/* In place, on [degree][2]: from coefficients of the functions of Q - i U to those of the scalar
 * ones, up to the sign (-1)^count, and the transpose of that. */
void spin_to_scalar(const spin_sweeps *sweeps, number *terms);
void spin_from_scalar(const spin_sweeps *sweeps, number *terms);

/* The monopole and dipole that best fit the kept pixels of a map in RING order. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { DIPOLE_TERMS = 4 }; /* 1, and a direction's x, y and z */

/* Gives the terms' factors. False, with the map unchanged, if the kept pixels do not settle them.
 */
bool subtract_dipole(double *values, const uint8_t *keep, int64_t nside,
                     double factors[DIPOLE_TERMS]);

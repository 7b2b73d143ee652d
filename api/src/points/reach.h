/* Limits on a returned distance, as the equivalent limits on what a back end computes. */
#pragma once

#include <geodet/core.h>

/* The greatest number of the precision whose rounded root is below `distance`; -1 if none is.
 * Squares that underflow say too little, so all of them pass. */
double squared_limit(double distance, geodet_dtype precision);

/* A chord between unit rows is below this just when its cosine distance is below `distance`. */
double chord_limit(double distance, geodet_dtype precision);

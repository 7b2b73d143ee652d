#include "reach.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

double squared_limit(double distance, geodet_dtype precision) {
    if (distance <= 0)
        return -1;
    const bool narrow = precision == GEODET_FLOAT32;
    /* From just above it, down a few units in the last place. */
    double squared = fmin(distance * distance * (1 + 8 * (narrow ? FLT_EPSILON : DBL_EPSILON)),
                          narrow ? FLT_MAX : DBL_MAX);
    squared = narrow ? (float)squared : squared;
    while (!((narrow ? sqrtf((float)squared) : sqrt(squared)) < distance))
        squared = narrow ? nextafterf((float)squared, 0) : nextafter(squared, 0);
    return fmax(squared, narrow ? FLT_MIN : DBL_MIN);
}

static double rounded(double value, geodet_dtype precision) {
    return precision == GEODET_FLOAT32 ? (float)value : value;
}

/* The least chord whose halved square is `distance` or more. That never falls as the chord grows,
 * so bisection finds it, even among squares that underflow. */
double chord_limit(double distance, geodet_dtype precision) {
    double inside = 0;
    double outside = 4; /* twice the longest chord */
    if (distance == 0 || distance > outside)
        return distance == 0 ? 0 : INFINITY;
    for (;;) {
        const double chord = rounded((inside + outside) / 2, precision);
        if (chord == inside || chord == outside)
            return outside;
        const double cosine = rounded(rounded(chord * chord, precision) / 2, precision);
        *(cosine < distance ? &inside : &outside) = chord;
    }
}

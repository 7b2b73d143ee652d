#include "polygons_shared.h"

#include <float.h>
#include <math.h>

geodet_dtype name_precision(name_reader *name) {
    const geodet_dtype dtype = name_dtype(name);
    name->bad |= dtype != GEODET_FLOAT32 && dtype != GEODET_FLOAT64;
    return dtype;
}

bool plane_case_describe(const char *text, double cost, double rows, test_case *entry) {
    entry->cost = cost;
    entry->size = cost > 0.25 ? CASE_LARGE : cost > 0.01 || rows > 6000 ? CASE_MEDIUM : CASE_SMALL;
    return snprintf(entry->name, sizeof entry->name, "%s", text) < (int)sizeof entry->name;
}

double random_extreme(uint64_t *state, geodet_dtype precision) {
    static const double sizes[2][8] = {
        {0, FLT_TRUE_MIN, 3 * FLT_TRUE_MIN, FLT_MIN, 1, 1e19, FLT_MAX / 2, FLT_MAX},
        {0, DBL_TRUE_MIN, 3 * DBL_TRUE_MIN, 1e-160, 1, 1e160, DBL_MAX / 2, DBL_MAX}};
    const double size = sizes[precision == GEODET_FLOAT64][random_below(state, 8)];
    return random_below(state, 2) ? size : -size;
}

double nudged(double x, int steps, geodet_dtype precision) {
    const float towards = steps > 0 ? INFINITY : -INFINITY;
    for (int i = 0; i < abs(steps); i++)
        x = precision == GEODET_FLOAT32 ? nextafterf((float)x, towards) : nextafter(x, towards);
    return x;
}

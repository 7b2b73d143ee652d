#include "angle.h"

#include "support/cli.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double angle_of_text(const char *text) {
    static const struct {
        const char *name;
        double radians;
    } units[] = {
        {"deg", M_PI / 180}, {"arcmin", M_PI / 10800}, {"arcsec", M_PI / 648000}, {"rad", 1}};
    char *unit = NULL;
    const double number = strtod(text, &unit);
    for (size_t i = 0; i < COUNT_OF(units) && unit != text && number >= 0 && isfinite(number); i++)
        if (!strcmp(unit, units[i].name))
            return number * units[i].radians;
    return NAN;
}

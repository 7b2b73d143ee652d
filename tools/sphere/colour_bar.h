/* The colours of values, and the bar that explains them. */
#pragma once

#include "program/png_file.h"

#include <stdbool.h>

typedef struct colour_scale {
    double low; /* the ends, which may be equal */
    double high;
    bool has_values_below;
    bool has_values_above;
    const char *unit; /* valid UTF-8; may be empty */
} colour_scale;

/* With its labels and unit, in dots of the font. */
enum { COLOUR_BAR_HEIGHT = 37 };

/* Grey for NaN. */
colour colour_of(const colour_scale *scale, double value);

/* Across a picture that is at least 300 dots wide. */
void draw_colour_bar(const picture *on, const colour_scale *scale, int64_t top, int64_t dot);

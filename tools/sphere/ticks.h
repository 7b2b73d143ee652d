/* Round numbers along a scale, with labels that have room. */
#pragma once

#include <stdint.h>

enum { MOST_TICKS = 9, TICK_TEXT_BYTES = 48 };

typedef struct tick {
    double share; /* of the way along the scale */
    char label[TICK_TEXT_BYTES];
} tick;

typedef struct tick_marks {
    tick ticks[MOST_TICKS];
    int count;
    /* What turns a label into its value, such as "× 1e-9 + 2.7255 "; often "". */
    char conversion[2 * TICK_TEXT_BYTES];
} tick_marks;

/* For a scale as long as `characters` of text; 40 are enough for two ticks or more, with labels of
 * at most 8. If the ends are equal there is one tick, in the middle. */
tick_marks choose_ticks(double low, double high, int64_t characters);

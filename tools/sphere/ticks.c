/* In long double, where no span of doubles overflows or vanishes, and where the number of steps
 * from 0 to a tick is exact. */
#include "ticks.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_LABEL = 8 };

/* In steps. A limit such as 0.1 is not quite that number, and should still get its tick. */
static const long double slack = 1e-3L;

static int decade_of(long double magnitude) {
    return (int)floorl(log10l(magnitude));
}

/* The number between them that has the fewest digits. */
static long double roundest_between(long double low, long double high) {
    for (int decade = decade_of(fmaxl(fabsl(low), fabsl(high))) + 1;; decade--) {
        const long double step = powl(10, decade);
        const long double multiple = ceill(low / step) * step;
        if (multiple <= high)
            return multiple;
    }
}

/* Puts ticks at the multiples of `step`. False if they are too many, or their labels too close. */
static bool place_ticks(tick_marks *marks, long double low, long double high, long double step,
                        int decimals, int64_t characters) {
    const long double first = ceill(low / step - slack);
    const long double count = floorl(high / step + slack) - first + 1;
    if (count > MOST_TICKS)
        return false;
    marks->count = (int)count;
    for (int i = 0; i < marks->count; i++) {
        const long double value = (first + i) * step;
        tick *mark = &marks->ticks[i];
        mark->share = fmin(fmax((double)((value - low) / (high - low)), 0), 1);
        const int length =
            snprintf(mark->label, sizeof mark->label, "%.*Lf", value == 0 ? 0 : decimals, value);
        if (length + 1 > step / (high - low) * characters)
            return false;
    }
    return true;
}

static tick_marks ticks_from(long double offset, long double low, long double high,
                             int64_t characters) {
    static const int round_steps[] = {1, 2, 5};
    tick_marks marks = {0};
    const int size = decade_of(fmaxl(fabsl(low - offset), fabsl(high - offset)));
    const int exponent = size >= -3 && size < 6 ? 0 : (int)floor(size / 3.0) * 3;
    low = (low - offset) / powl(10, exponent);
    high = (high - offset) / powl(10, exponent);
    const int finest = decade_of((high - low) / MOST_TICKS);
    for (int tried = 0;; tried++) {
        const int decade = finest + tried / 3;
        if (place_ticks(&marks, low, high, round_steps[tried % 3] * powl(10, decade),
                        decade < 0 ? -decade : 0, characters))
            break;
    }
    const int used =
        exponent ? snprintf(marks.conversion, TICK_TEXT_BYTES, "× 1e%d ", exponent) : 0;
    if (offset != 0)
        snprintf(marks.conversion + used, TICK_TEXT_BYTES, "%c %.17Lg ", offset < 0 ? '-' : '+',
                 fabsl(offset));
    return marks;
}

static bool reads_well(const tick_marks *marks) {
    for (int i = 0; i < marks->count; i++)
        if (strlen(marks->ticks[i].label) > LONGEST_LABEL)
            return false;
    return marks->count >= 3;
}

tick_marks choose_ticks(double low, double high, int64_t characters) {
    if (low == high) {
        tick_marks lone = {.ticks = {{.share = 0.5}}, .count = 1};
        snprintf(lone.ticks[0].label, TICK_TEXT_BYTES, "%.10g", low);
        return lone;
    }
    const tick_marks plain = ticks_from(0, low, high, characters);
    return reads_well(&plain) ? plain
                              : ticks_from(roundest_between(low, high), low, high, characters);
}

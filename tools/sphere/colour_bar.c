#include "colour_bar.h"

#include "ticks.h"

#include "program/drawing.h"
#include "support/cli.h"

#include <math.h>

/* In dots. */
enum { BAND_HEIGHT = 11, TICK_LENGTH = 3, LABEL_TOP = 16, CAPTION_TOP = 28, ARROW_GAP = 2 };

/* From dark blue through green to yellow, lighter at every step. */
static colour colour_at(double share) {
    static const double stops[][3] = {
        {50, 10, 90}, {55, 85, 140}, {35, 145, 140}, {100, 200, 95}, {250, 230, 40}};
    const size_t last = COUNT_OF(stops) - 1;
    const double along = fmin(fmax(share, 0), 1) * (double)last;
    const size_t below = (size_t)fmin(along, (double)last - 1);
    const double past = along - (double)below;
    colour mixed;
    for (int i = 0; i < 3; i++)
        mixed.channels[i] =
            (uint8_t)lround((1 - past) * stops[below][i] + past * stops[below + 1][i]);
    return mixed;
}

colour colour_of(const colour_scale *scale, double value) {
    if (isnan(value))
        return (colour){{160, 160, 160}};
    if (scale->low == scale->high)
        return colour_at(value == scale->low ? 0.5 : value > scale->low);
    /* A span of doubles can overflow a double. */
    const long double low = scale->low;
    return colour_at((double)((value - low) / (scale->high - low)));
}

/* `direction` is -1 for one that points left, and 1 for right. */
static void draw_arrow(const picture *on, int64_t end, int64_t direction, int64_t top, int64_t dot,
                       colour with) {
    const int64_t height = BAND_HEIGHT * dot;
    for (int64_t along = 0; along < height; along++)
        draw_rectangle(on, end + direction * (ARROW_GAP * dot + 1 + along), top + along / 2, 1,
                       height - along / 2 * 2, with);
}

void draw_colour_bar(const picture *on, const colour_scale *scale, int64_t top, int64_t dot) {
    const int64_t left = on->width / 10;
    const int64_t length = on->width - 2 * left;
    for (int64_t x = 0; x <= length; x++)
        draw_rectangle(on, left + x, top, 1, BAND_HEIGHT * dot,
                       colour_at(scale->low == scale->high ? 0.5 : (double)x / (double)length));
    if (scale->has_values_below)
        draw_arrow(on, left, -1, top, dot, colour_at(0));
    if (scale->has_values_above)
        draw_arrow(on, left + length, 1, top, dot, colour_at(1));

    const tick_marks marks = choose_ticks(scale->low, scale->high, length / (GLYPH_ADVANCE * dot));
    for (int i = 0; i < marks.count; i++) {
        const int64_t x = left + lround(marks.ticks[i].share * (double)length);
        draw_rectangle(on, x - dot / 2, top + BAND_HEIGHT * dot, dot, TICK_LENGTH * dot, ink);
        draw_text(on, marks.ticks[i].label, x, top + LABEL_TOP * dot, dot, length);
    }

    /* Drawn apart, so that a long unit is shortened and the conversion never is. */
    const int64_t conversion_width = text_width(marks.conversion, dot);
    const int64_t unit_room = on->width - conversion_width - GLYPH_ADVANCE * dot;
    const int64_t unit_width = text_width(scale->unit, dot);
    const int64_t unit_shown = unit_width < unit_room ? unit_width : unit_room;
    const int64_t caption_top = top + CAPTION_TOP * dot;
    draw_text(on, marks.conversion, (on->width - unit_shown) / 2, caption_top, dot, on->width);
    draw_text(on, scale->unit, (on->width + conversion_width) / 2, caption_top, dot, unit_room);
}

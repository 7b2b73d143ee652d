#include "mollweide.h"

#include "support/cli.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GLYPH_WIDTH = 3, GLYPH_HEIGHT = 5, WIDTH_IN_DOTS = 300, MARGIN_DOTS = 4, BAR_DOTS = 6 };

static const colour white = {{255, 255, 255}};
static const colour grey = {{160, 160, 160}};
static const colour ink = {{31, 41, 51}};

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

static void fill(const picture *on, int64_t left, int64_t top, int64_t width, int64_t height,
                 colour with) {
    for (int64_t y = top; y < top + height; y++)
        for (int64_t x = left; x < left + width; x++)
            on->pixels[y * on->width + x] = with;
}

/* An octal digit is one row of a glyph. */
static void draw_number(const picture *on, double number, int64_t centre, int64_t top,
                        int64_t dot) {
    static const char characters[] = "0123456789.-+e";
    static const int glyphs[] = {075557, 026227, 071747, 071717, 055711, 074717, 074757,
                                 071111, 075757, 075717, 000002, 000700, 002720, 025743};
    char text[24];
    const int length = snprintf(text, sizeof text, "%.4g", number);
    int64_t left = centre - (length * (GLYPH_WIDTH + 1) - 1) * dot / 2;
    for (const char *c = text; *c; c++, left += (GLYPH_WIDTH + 1) * dot) {
        const int glyph = glyphs[strchr(characters, *c) - characters];
        for (int i = 0; i < GLYPH_WIDTH * GLYPH_HEIGHT; i++)
            if (glyph >> (GLYPH_WIDTH * GLYPH_HEIGHT - 1 - i) & 1)
                fill(on, left + i % GLYPH_WIDTH * dot, top + i / GLYPH_WIDTH * dot, dot, dot, ink);
    }
}

static void draw_bar(const picture *on, const mollweide *view, int64_t top, int64_t dot) {
    const int64_t left = on->width / 4;
    const int64_t length = on->width / 2;
    for (int64_t x = 0; x <= length; x++)
        fill(on, left + x, top, 1, BAR_DOTS * dot, colour_at((double)x / (double)length));
    const double labels[] = {view->low, view->low / 2 + view->high / 2, view->high};
    for (int64_t i = 0; i < 3; i++) {
        fill(on, left + i * length / 2, top + BAR_DOTS * dot, 1, dot, ink);
        draw_number(on, labels[i], left + i * length / 2, top + (BAR_DOTS + 2) * dot, dot);
    }
}

/* The ellipse fills `width` by `width / 2` from `margin` on. */
static void draw_sky(const picture *on, const mollweide *view, int64_t margin, int64_t width) {
    const int64_t height = width / 2;
    double *angles = allocate_zeroed((size_t)width, 2 * sizeof *angles);
    int64_t *pixels = allocate_zeroed((size_t)width, sizeof *pixels);
    geodet_context *context = NULL;
    geodet_grid *grid = NULL;
    require_ok(geodet_context_create(
        &(geodet_context_options){sizeof(geodet_context_options), "auto", 0}, &context));
    require_ok(geodet_grid_create_healpix(view->nside, GEODET_ORDER_RING, &grid));
    for (int64_t row = 0; row < height; row++) {
        const double auxiliary = asin(1 - (double)(2 * row + 1) / (double)height);
        const double colatitude = acos((2 * auxiliary + sin(2 * auxiliary)) / M_PI);
        for (int64_t x = 0; x < width; x++) {
            const double longitude =
                M_PI * (1 - (double)(2 * x + 1) / (double)width) / cos(auxiliary);
            angles[2 * x] = colatitude;
            angles[2 * x + 1] = fabs(longitude) <= M_PI ? longitude : NAN;
        }
        require_ok(geodet_pixel_locate(
            context, grid, &(geodet_array){angles, GEODET_FLOAT64, GEODET_HOST, 2, {width, 2}},
            &(geodet_array){pixels, GEODET_INT64, GEODET_HOST, 1, {width}}, NULL));
        const double half_span = view->high / 2 - view->low / 2;
        for (int64_t x = 0; x < width; x++) {
            if (pixels[x] < 0)
                continue;
            const double value = view->values[pixels[x]];
            const double share = value == view->low && half_span == 0
                                     ? 0.5
                                     : (value / 2 - view->low / 2) / half_span;
            fill(on, margin + x, margin + row, 1, 1, isnan(value) ? grey : colour_at(share));
        }
    }
    geodet_grid_destroy(grid);
    geodet_context_destroy(context);
    free(pixels);
    free(angles);
}

picture mollweide_draw(const mollweide *view) {
    const int64_t dot = view->width / WIDTH_IN_DOTS;
    const int64_t margin = MARGIN_DOTS * dot;
    const int64_t sky_width = view->width - 2 * margin;
    const int64_t bar_top = 2 * margin + sky_width / 2;
    picture drawn = {NULL, view->width, bar_top + (BAR_DOTS + 2 + GLYPH_HEIGHT) * dot + margin};
    drawn.pixels = allocate_zeroed((size_t)(drawn.width * drawn.height), sizeof *drawn.pixels);
    fill(&drawn, 0, 0, drawn.width, drawn.height, white);
    draw_sky(&drawn, view, margin, sky_width);
    draw_bar(&drawn, view, bar_top, dot);
    return drawn;
}

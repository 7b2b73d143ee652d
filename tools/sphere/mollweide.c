#include "mollweide.h"

#include "program/drawing.h"
#include "support/cli.h"

#include <math.h>
#include <stdlib.h>

enum { USUAL_WIDTH_IN_DOTS = 600, MARGIN_DOTS = 6 };

static const colour white = {{255, 255, 255}};

/* The ellipse fills `width` by `width / 2` from `left` and `top` on. */
static void draw_sky(const picture *on, const mollweide *view, int64_t left, int64_t top,
                     int64_t width) {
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
        for (int64_t x = 0; x < width; x++)
            if (pixels[x] >= 0)
                draw_rectangle(on, left + x, top + row, 1, 1,
                               colour_of(&view->scale, view->values[pixels[x]]));
    }
    geodet_grid_destroy(grid);
    geodet_context_destroy(context);
    free(pixels);
    free(angles);
}

picture mollweide_draw(const mollweide *view) {
    const int64_t dot = (view->width + USUAL_WIDTH_IN_DOTS / 2) / USUAL_WIDTH_IN_DOTS;
    const int64_t large_dot = dot * 3 / 2;
    const int64_t margin = MARGIN_DOTS * dot;
    const int64_t sky_width = view->width - 2 * margin;
    /* The same for any title, so that a series of pictures lines up. */
    const int64_t sky_top = 2 * margin + GLYPH_HEIGHT * large_dot;
    const int64_t bar_top = sky_top + sky_width / 2 + margin;
    picture drawn = {NULL, view->width, bar_top + COLOUR_BAR_HEIGHT * dot + margin};
    drawn.pixels = allocate_zeroed((size_t)(drawn.width * drawn.height), sizeof *drawn.pixels);
    draw_rectangle(&drawn, 0, 0, drawn.width, drawn.height, white);
    const int64_t title_dot = text_width(view->title, large_dot) <= sky_width ? large_dot : dot;
    draw_text(&drawn, view->title, view->width / 2, margin, title_dot, sky_width);
    draw_sky(&drawn, view, margin, sky_top, sky_width);
    draw_colour_bar(&drawn, &view->scale, bar_top, dot);
    return drawn;
}

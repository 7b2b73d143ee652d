/* Rectangles and text on a picture. Text is valid UTF-8, and `dot` is the side, in pixels, of one
 * dot of the font. */
#pragma once

#include "font.h"
#include "png_file.h"

static const colour ink = {{31, 41, 51}};

/* It must lie within the picture. */
void draw_rectangle(const picture *on, int64_t left, int64_t top, int64_t width, int64_t height,
                    colour with);

int64_t text_width(const char *text, int64_t dot);

/* One line around `centre`. If it is wider than `room`, an ellipsis replaces its middle. */
void draw_text(const picture *on, const char *text, int64_t centre, int64_t top, int64_t dot,
               int64_t room);

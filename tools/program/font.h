/* A bitmap font of fixed width: printable ASCII and a few symbols that units use. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* In dots. The last two rows are below the baseline. */
enum { GLYPH_WIDTH = 5, GLYPH_HEIGHT = 9, GLYPH_ADVANCE = GLYPH_WIDTH + 1 };

/* For any Unicode character. One that the font lacks is a look-alike, or else a box. */
bool font_has_dot(uint32_t character, int row, int column);

#include "drawing.h"

void draw_rectangle(const picture *on, int64_t left, int64_t top, int64_t width, int64_t height,
                    colour with) {
    for (int64_t y = top; y < top + height; y++)
        for (int64_t x = left; x < left + width; x++)
            on->pixels[y * on->width + x] = with;
}

/* 0 at the end. It passes over combining accents, which take no room of their own. */
static uint32_t next_character(const char **text) {
    while (**text) {
        uint32_t character = (unsigned char)*(*text)++;
        if (character >= 0xc0)
            character &= character >= 0xf0 ? 0x07U : character >= 0xe0 ? 0x0fU : 0x1fU;
        while (((unsigned char)**text & 0xc0) == 0x80)
            character = character << 6 | ((unsigned char)*(*text)++ & 0x3fU);
        if (character < 0x300 || character > 0x36f)
            return character;
    }
    return 0;
}

static int64_t count_characters(const char *text) {
    int64_t count = 0;
    while (next_character(&text))
        count++;
    return count;
}

static int64_t width_of(int64_t characters, int64_t dot) {
    return characters ? (characters * GLYPH_ADVANCE - 1) * dot : 0;
}

int64_t text_width(const char *text, int64_t dot) {
    return width_of(count_characters(text), dot);
}

static void draw_glyph(const picture *on, uint32_t character, int64_t left, int64_t top,
                       int64_t dot) {
    for (int row = 0; row < GLYPH_HEIGHT; row++)
        for (int column = 0; column < GLYPH_WIDTH; column++)
            if (font_has_dot(character, row, column))
                draw_rectangle(on, left + column * dot, top + row * dot, dot, dot, ink);
}

void draw_text(const picture *on, const char *text, int64_t centre, int64_t top, int64_t dot,
               int64_t room) {
    const int64_t count = count_characters(text);
    const int64_t fitting = (room / dot + 1) / GLYPH_ADVANCE;
    const int64_t shown = count < fitting ? count : fitting;
    const int64_t left = centre - width_of(shown, dot) / 2;
    for (int64_t place = 0; place < shown; place++) {
        uint32_t character = next_character(&text);
        /* Files of one survey tend to differ at the ends of their names, so both ends stay. */
        if (shown < count && place == shown / 2) {
            for (int64_t dropped = shown; dropped < count; dropped++)
                next_character(&text);
            character = U'…';
        }
        draw_glyph(on, character, left + place * GLYPH_ADVANCE * dot, top, dot);
    }
}

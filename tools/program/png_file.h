/* Pictures as PNG files. Each function dies on failure. */
#pragma once

#include <stdint.h>
#include <stdio.h>

typedef struct colour {
    uint8_t channels[3]; /* red, green and blue */
} colour;

typedef struct picture {
    colour *pixels; /* row by row from the top */
    int64_t width;
    int64_t height;
} picture;

/* Dies in a build without libpng. */
void picture_require_png(void);

/* The title, in UTF-8, is stored as text. */
void picture_write_png(FILE *out, const picture *drawn, const char *title);

#include "png_file.h"

#include "support/cli.h"

#include <png.h>

void picture_require_png(void) {}

static _Noreturn void die_of_libpng(png_structp writer, png_const_charp cause) {
    (void)writer;
    die("cannot make a PNG file (libpng: %s)", cause);
}

void picture_write_png(FILE *out, const picture *drawn, const char *title) {
    png_structp writer = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, die_of_libpng, NULL);
    png_infop header = png_create_info_struct(writer);
    if (!header)
        die_of_libpng(writer, "out of memory");
    png_init_io(writer, out);
    png_set_IHDR(writer, header, (png_uint_32)drawn->width, (png_uint_32)drawn->height, 8,
                 PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB(writer, header, PNG_sRGB_INTENT_PERCEPTUAL);
    /* iTXt holds UTF-8, where tEXt holds Latin-1. */
    const png_text text = {
        .compression = PNG_ITXT_COMPRESSION_NONE, .key = "Title", .text = (char *)title};
    png_set_text(writer, header, &text, 1);
    png_write_info(writer, header);
    for (int64_t row = 0; row < drawn->height; row++)
        png_write_row(writer, (png_const_bytep)(drawn->pixels + row * drawn->width));
    png_write_end(writer, NULL);
    png_destroy_write_struct(&writer, &header);
}

#include "png_file.h"

#include "support/cli.h"

#include <png.h>

void picture_require_png(void) {}

void picture_write_png(FILE *out, const picture *drawn) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)drawn->width,
                       .height = (png_uint_32)drawn->height,
                       .format = PNG_FORMAT_RGB};
    if (!png_image_write_to_stdio(&image, out, 0, drawn->pixels, 0, NULL))
        die("cannot make a PNG file (libpng: %s)", image.message);
}

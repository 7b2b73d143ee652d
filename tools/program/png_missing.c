/* Takes the place of png_file.c in a build without libpng. */
#include "png_file.h"

#include "support/cli.h"

void picture_require_png(void) {
    die("pictures need libpng, and this program was built without it; install it (Debian and "
        "Ubuntu: libpng-dev) and build again");
}

void picture_write_png(FILE *out, const picture *drawn, const char *title) {
    (void)out;
    (void)drawn;
    (void)title;
    picture_require_png();
}

#include "formats.h"

#include "output.h"
#include "support/cli.h"

#include <strings.h>

file_format format_of_path(const char *path) {
    static const struct {
        const char *suffix;
        file_format format;
    } known[] = {{".fits", FORMAT_FITS},
                 {".fit", FORMAT_FITS},
                 {".fts", FORMAT_FITS},
                 {".png", FORMAT_PNG},
                 {".svg", FORMAT_SVG}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (!strcasecmp(path_suffix(path), known[i].suffix))
            return known[i].format;
    return FORMAT_OTHER;
}

void require_format(const char *path, file_format format) {
    static const char *const advice[] = {[FORMAT_FITS] = "a FITS file, so end its name in .fits",
                                         [FORMAT_PNG] = "a PNG file, so end its name in .png",
                                         [FORMAT_SVG] = "an SVG file, so end its name in .svg"};
    if (path && *path_suffix(path) && format_of_path(path) != format)
        die_of_usage("cannot write %s: the output is %s", path, advice[format]);
}

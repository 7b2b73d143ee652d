#include "colour_limits.h"
#include "estimate.h"
#include "map_options.h"
#include "mollweide.h"

#include "program/commands.h"
#include "program/formats.h"
#include "program/output.h"
#include "program/png_file.h"
#include "support/cli.h"
#include "support/escape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static double parse_limit(const char *option, const char *text) {
    char *end = NULL;
    const double limit = text ? strtod(text, &end) : NAN;
    if (text && (end == text || *end || !isfinite(limit)))
        die_of_usage("--%s is '%s', expected a finite number", option, text);
    return limit;
}

static bool asks_for_full_range(const char *range) {
    const bool full = !strcasecmp(range, "full");
    if (!full && strcasecmp(range, "robust") != 0)
        die_of_usage("--range is '%s', expected robust or full", range);
    return full;
}

/* Sets the ends of the scale that are still NaN, and notes whether values lie beyond its ends. */
static void fit_scale(colour_scale *scale, const map_file *file, const double *values,
                      bool full_range) {
    const value_range full = finite_range(values, file->pixels);
    if (full.low > full.high)
        die("%s: every pixel is masked or infinite", file->path);
    if (isnan(scale->high) && scale->low >= full.high)
        die("--min is %g, expected less than the map's greatest value, %g, or a --max", scale->low,
            full.high);
    if (isnan(scale->low) && scale->high <= full.low)
        die("--max is %g, expected more than the map's least value, %g, or a --min", scale->high,
            full.low);
    const value_range chosen = full_range ? full : robust_range(values, file->pixels, full);
    /* A lone limit past the middle of the bulk asks to see the tail beyond it. */
    const double middle = chosen.low / 2 + chosen.high / 2;
    if (isnan(scale->low))
        scale->low = scale->high < middle ? full.low : chosen.low;
    if (isnan(scale->high))
        scale->high = scale->low > middle ? full.high : chosen.high;
    for (int64_t pixel = 0; pixel < file->pixels; pixel++) {
        scale->has_values_below |= values[pixel] < scale->low;
        scale->has_values_above |= values[pixel] > scale->high;
    }
}

/* As one line of valid UTF-8. The caller frees it, as for the next. */
static char *printable_copy(const char *text) {
    char *copy = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&copy, &size);
    if (stream)
        put_single_line(stream, text);
    if (!stream || fclose(stream) != 0 || !copy)
        die("out of memory");
    return copy;
}

static char *default_title(const map_file *file) {
    char *joined = format_text("%s%s%s", basename(file->path), *file->column_name ? ": " : "",
                               file->column_name);
    char *title = printable_copy(joined);
    free(joined);
    return title;
}

int view_command(int argc, char **argv) {
    const char *path = NULL;
    map_request request = {0};
    const char *low = NULL;
    const char *high = NULL;
    const char *range = "robust";
    const char *title = NULL;
    const char *unit = NULL;
    bool force = false;
    mollweide view = {.width = 1200};
    const cli_option options[] = {
        {"output", "FILE", "the PNG file to write", .text = &path, .letter = 'o'},
        MAP_OPTIONS(request),
        {"min", "X", "the value of the first colour (default: by --range)", .text = &low},
        {"max", "X", "the value of the last colour (default: by --range)", .text = &high},
        {"range", "KIND",
         "robust, which leaves out outliers (default), or full,\nfrom the least value to the "
         "greatest",
         .text = &range},
        {"title", "TEXT", "above the map (default: the file's name and column)", .text = &title},
        {"unit", "TEXT", "under the colour bar (default: the column's)", .text = &unit},
        {"width", "N", "of the picture (default: 1200)", .number = &view.width, .least = 300,
         .most = 16000},
        {"force", NULL, "replace the file if it exists", .flag = &force},
    };
    const cli_syntax syntax = {
        "MAP.fits -o FILE.png [OPTION]...",
        "Draws a HEALPix map in the Mollweide projection, with a colour bar. Longitude 0\n"
        "is in the middle and rises to the left. Masked pixels are grey. An arrow at an\n"
        "end of the bar shows that values lie beyond it.",
        options, COUNT_OF(options), 1};
    const cli_operands maps = cli_parse(&syntax, argc, argv);
    if (maps.count == 0 || !path)
        die_of_usage("no %s given", maps.count == 0 ? "map" : "--output");
    require_format(path, FORMAT_PNG);
    view.scale.low = parse_limit("min", low);
    view.scale.high = parse_limit("max", high);
    if (view.scale.low >= view.scale.high)
        die_of_usage("--min is %s, expected less than --max, which is %s", low, high);
    const bool full_range = asks_for_full_range(range);
    picture_require_png();
    output_file output;
    output_open_beside(&output, path, force, maps);

    map_file file;
    open_maps(maps.words[0], &request, &file);
    geodet_array values = array_create(GEODET_FLOAT64, GEODET_HOST, 1, file.pixels);
    read_map(&file, values.data);
    view.nside = file.nside;
    view.values = values.data;
    fit_scale(&view.scale, &file, view.values, full_range);
    char *shown_title = title ? printable_copy(title) : default_title(&file);
    char *shown_unit = printable_copy(unit ? unit : known_unit(&file));
    view.title = shown_title;
    view.scale.unit = shown_unit;
    picture drawn = mollweide_draw(&view);
    picture_write_png(output.stream, &drawn, view.title);
    output_commit(&output);
    print_columns(&file, 1);
    printf("# colours from %.10g to %.10g%s", view.scale.low, view.scale.high,
           *file.unit ? ", unit: " : "");
    put_single_line(stdout, file.unit);
    putchar('\n');
    free(shown_title);
    free(shown_unit);
    free(drawn.pixels);
    geodet_array_free(&values);
    return EXIT_SUCCESS;
}

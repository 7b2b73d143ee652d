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

static double parse_limit(const char *option, const char *text) {
    char *end = NULL;
    const double limit = text ? strtod(text, &end) : NAN;
    if (text && (end == text || *end || !isfinite(limit)))
        die_of_usage("--%s is '%s', expected a finite number", option, text);
    return limit;
}

/* Sets the ends of the scale that are still NaN, from the finite values. */
static void fit_scale(mollweide *view, const map_file *file) {
    const double *values = view->values;
    double least = INFINITY;
    double most = -INFINITY;
    for (int64_t pixel = 0; pixel < file->pixels; pixel++) {
        if (isinf(values[pixel]))
            continue;
        least = fmin(least, values[pixel]);
        most = fmax(most, values[pixel]);
    }
    if (least > most)
        die("%s: every pixel is masked or infinite", file->path);
    if (isnan(view->high) && view->low >= most)
        die("--min is %g, expected less than the map's greatest value, %g, or a --max", view->low,
            most);
    if (isnan(view->low) && view->high <= least)
        die("--max is %g, expected more than the map's least value, %g, or a --min", view->high,
            least);
    view->low = isnan(view->low) ? least : view->low;
    view->high = isnan(view->high) ? most : view->high;
}

int view_command(int argc, char **argv) {
    const char *path = NULL;
    map_request request = {0};
    const char *low = NULL;
    const char *high = NULL;
    bool force = false;
    mollweide view = {.width = 1200};
    const cli_option options[] = {
        {"output", "FILE", "the PNG file to write", .text = &path, .letter = 'o'},
        MAP_OPTIONS(request),
        {"min", "X", "the value of the first colour (default: the least)", .text = &low},
        {"max", "X", "the value of the last colour (default: the greatest)", .text = &high},
        {"width", "N", "of the picture (default: 1200)", .number = &view.width, .least = 300,
         .most = 16000},
        {"force", NULL, "replace the file if it exists", .flag = &force},
    };
    const cli_syntax syntax = {
        "MAP.fits -o FILE.png [OPTION]...",
        "Draws a HEALPix map in the Mollweide projection, with a colour bar. Longitude 0\n"
        "is in the middle and rises to the left. Masked pixels are grey.",
        options, COUNT_OF(options), 1};
    const cli_operands maps = cli_parse(&syntax, argc, argv);
    if (maps.count == 0 || !path)
        die_of_usage("no %s given", maps.count == 0 ? "map" : "--output");
    require_format(path, FORMAT_PNG);
    view.low = parse_limit("min", low);
    view.high = parse_limit("max", high);
    if (view.low >= view.high)
        die_of_usage("--min is %s, expected less than --max, which is %s", low, high);
    picture_require_png();
    output_file output;
    output_open_beside(&output, path, force, maps);

    map_file file;
    open_maps(maps.words[0], &request, &file);
    geodet_array values = array_create(GEODET_FLOAT64, GEODET_HOST, 1, file.pixels);
    read_map(&file, values.data);
    view.nside = file.nside;
    view.values = values.data;
    fit_scale(&view, &file);
    picture drawn = mollweide_draw(&view);
    picture_write_png(output.stream, &drawn);
    output_commit(&output);
    print_columns(&file, 1);
    printf("# colours from %.10g to %.10g%s", view.low, view.high, *file.unit ? ", unit: " : "");
    put_single_line(stdout, file.unit);
    putchar('\n');
    free(drawn.pixels);
    geodet_array_free(&values);
    return EXIT_SUCCESS;
}

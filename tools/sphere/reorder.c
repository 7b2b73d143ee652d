#include "map_options.h"

#include "program/commands.h"
#include "program/formats.h"
#include "program/output.h"
#include "support/cli.h"

#include <stdlib.h>

int reorder_command(int argc, char **argv) {
    const char *order = NULL;
    const char *path = NULL;
    bool force = false;
    map_request request = {0};
    const cli_option options[] = {
        {"order", "ORDER", "ring or nest", .text = &order},
        {"output", "FILE", "the FITS file to write", .text = &path, .letter = 'o'},
        HEADER_OPTIONS(request),
        {"force", NULL, "replace the file if it exists", .flag = &force},
    };
    const cli_syntax syntax = {
        "MAP.fits --order ORDER -o FILE",
        "Copies a HEALPix map with its pixels in another order. Every column keeps its\n"
        "values, type and unit, and the header its other keywords.",
        options, COUNT_OF(options), 1};
    const cli_operands maps = cli_parse(&syntax, argc, argv);
    if (maps.count == 0 || !order || !path)
        die_of_usage("no %s given", maps.count == 0 ? "map" : !order ? "--order" : "--output");
    const bool nested = parse_order("order", order);
    require_format(path, FORMAT_FITS);
    output_file output;
    output_open_beside(&output, path, force, maps);

    map_file file;
    open_maps(maps.words[0], &request, &file);
    fits_cause cause;
    require_fits(map_file_write_reordered(output.stream, &file, &request, nested, &cause), &cause);
    map_file_close(&file);
    output_commit(&output);
    return EXIT_SUCCESS;
}

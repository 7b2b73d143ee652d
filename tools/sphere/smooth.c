#include "angle.h"
#include "estimate.h"
#include "sky.h"

#include "program/commands.h"
#include "program/formats.h"
#include "program/output.h"
#include "support/cli.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static double parse_angle(const char *text) {
    const double angle = angle_of_text(text);
    if (isnan(angle))
        die_of_usage("--fwhm is '%s', expected an angle such as " ANGLE_EXAMPLES, text);
    return angle;
}

/* Masked pixels stay masked. */
static void restore_mask(const sky *loaded, const map_file *files, int count) {
    double *values = loaded->maps.data;
    const uint8_t *keep = loaded->keep.data;
    for (int64_t i = 0; i < count * files->pixels; i++) {
        const map_file *file = &files[i / files->pixels];
        if (keep[i] && !isfinite(values[i]))
            die("%s: the smoothed map overflows", file->path);
        values[i] = keep[i] ? values[i] : NAN;
    }
}

int smooth_command(int argc, char **argv) {
    const char *width = NULL;
    map_request request = {0};
    const char *backend = NULL;
    const char *path = NULL;
    bool force = false;
    estimator job = {.lmax = -1, .iterations = 3, .skies = 1};
    const cli_option options[] = {
        {"fwhm", "ANGLE", "the beam's width: 10deg, 30arcmin, 90arcsec or 0.1rad", .text = &width},
        {"output", "FILE", "the FITS file to write", .text = &path, .letter = 'o'},
        {"pol", NULL, "smooth I, Q and U, or Q and U if there is no I", .flag = &request.polarised},
        MAP_OPTIONS(request),
        ESTIMATOR_OPTIONS(job, backend),
        {"force", NULL, "replace the file if it exists", .flag = &force},
    };
    const cli_syntax syntax = {
        "MAP.fits --fwhm ANGLE -o FILE [OPTION]...",
        "Smooths a HEALPix map with a Gaussian beam. The result has the map's order and\n"
        "units. Masked pixels count as 0, and are UNSEEN in the result.",
        options, COUNT_OF(options), 1};
    const cli_operands maps = cli_parse(&syntax, argc, argv);
    if (maps.count == 0 || !width || !path)
        die_of_usage("no %s given", maps.count == 0 ? "map" : !width ? "--fwhm" : "--output");
    const double fwhm = parse_angle(width);
    require_format(path, FORMAT_FITS);
    output_file output;
    output_open_beside(&output, path, force, maps);

    map_file files[STOKES];
    const int count = open_maps(maps.words[0], &request, files);
    job.maps_in_sky = count;
    target where = target_find(requested_backend(backend));
    target_start(&where, CHECK_AS_ENVIRONMENT_SAYS);
    estimator_start(&job, &where, files->nside);
    sky loaded = sky_read(files, count, NULL, REMOVE_NOTHING);
    estimator_plan(&job);
    estimator_smooth(&job, &loaded.maps, loaded.masked ? &loaded.keep : NULL, fwhm);
    restore_mask(&loaded, files, count);

    char *comment =
        format_text("smoothed to FWHM %.10g arcmin; lmax %" PRId64 ", iterations %" PRId64 "\n",
                    fwhm * 10800 / M_PI, job.lmax, job.iterations);
    const map_table table = {files, count, loaded.maps.data, job.info.backend, comment};
    fits_cause cause;
    require_fits(map_table_write(output.stream, &table, &cause), &cause);
    output_commit(&output);
    print_columns(files, count);
    printf("# %s# back end: %s (%s)\n", comment, job.info.backend, where.hardware.name);
    free(comment);
    sky_free(&loaded);
    estimator_free(&job);
    target_stop(&where);
    return EXIT_SUCCESS;
}

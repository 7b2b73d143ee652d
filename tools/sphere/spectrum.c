#include "spectrum_output.h"

#include "program/commands.h"
#include "program/formats.h"
#include "program/output.h"
#include "support/cli.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static spectrum_request parse_request(int argc, char **argv) {
    spectrum_request r = {.job = {.lmax = -1, .iterations = 3}};
    const cli_option options[] = {
        ESTIMATOR_OPTIONS(r.job, r.backend),
        MAP_OPTIONS(r.map),
        {"ignore-coordsys", NULL, "go on if the files name different coordinates",
         .flag = &r.ignore_coordsys},
        {"pol", NULL,
         "read I, Q and U, or Q and U if there is no I; --column\nmay list them, with commas",
         .flag = &r.map.polarised},
        {"remove-monopole", NULL, "subtract the mean of the unmasked pixels",
         .flag = &r.remove_monopole},
        {"remove-dipole", NULL, "subtract their best monopole and dipole",
         .flag = &r.remove_dipole},
        {"mask", "FILE", "a map of weights that multiply the pixels; 0 masks one", .text = &r.mask},
        {"beam", "BEAM",
         "divide by a Gaussian beam of this FWHM, such as\n13arcmin, or by the beam in this FITS "
         "file",
         .text = &r.windows.beams[0]},
        {"beam2", "BEAM", "the beam of MAP2 (default: as --beam)", .text = &r.windows.beams[1]},
        {"pixel-window", NULL, "divide by the window of HEALPix's pixels",
         .flag = &r.windows.pixel_window},
        {"bin", "N", "give the means over bins of N multipoles, from l = 2", .number = &r.bin_width,
         .least = 1, .most = INT32_MAX},
        {"column2", "COLUMN", "the column of MAP2 (default: as --column)",
         .text = &r.second_column},
        {"output", "FILE", "write the spectrum here: FITS if FILE ends in .fits,\nelse text",
         .text = &r.output, .letter = 'o'},
        {"plot", "FILE", "write an SVG plot of the first spectrum", .text = &r.plot},
        {"force", NULL, "replace output files that exist", .flag = &r.force},
    };
    const cli_syntax syntax = {
        "MAP.fits [MAP2.fits] [OPTION]...",
        "Prints the power spectrum of a HEALPix map, or the cross spectrum of two, as\n"
        "'#' lines and then 'l TT', or with --pol 'l TT EE BB TE EB TB' ('l EE BB EB' if\n"
        "there is no I). UNSEEN, NaN and absent pixels are masked.",
        options, COUNT_OF(options), MOST_SKIES};
    r.paths = cli_parse(&syntax, argc, argv);
    if (r.paths.count == 0)
        die_of_usage("no map given");
    if ((r.second_column || r.windows.beams[1]) && r.paths.count == 1)
        die_of_usage("--%s2 needs a second map", r.second_column ? "column" : "beam");
    if (r.bin_width && r.job.lmax >= 0 && r.job.lmax < FIRST_BINNED)
        die_of_usage("--bin needs an lmax of %d or more", FIRST_BINNED);
    windows_check(&r.windows);
    if (r.output &&
        (format_of_path(r.output) == FORMAT_PNG || format_of_path(r.output) == FORMAT_SVG))
        die_of_usage("cannot write %s: the output is text or FITS, and --plot draws it", r.output);
    return r;
}

static void open_output(const spectrum_request *request, const char *path, output_file *file) {
    if (!path)
        return;
    const char *inputs[] = {request->mask, request->windows.beams[0], request->windows.beams[1]};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (inputs[i] && same_file(path, inputs[i]))
            die("cannot write %s: it is an input", path);
    output_open_beside(file, path, request->force, request->paths);
}

static void compare_frames(const spectrum_request *request, const map_file *a, const map_file *b) {
    if (*a->frame && *b->frame && strcasecmp(a->frame, b->frame) != 0 && !request->ignore_coordsys)
        die("%s is in %s coordinates, but %s is in %s; rotate one, or give --ignore-coordsys if a "
            "header is wrong",
            a->path, a->frame, b->path, b->frame);
}

static bool is_power_of_two(int64_t number) {
    return (number & (number - 1)) == 0;
}

static void compare_nsides(const map_file *a, const map_file *b, bool can_resize) {
    if (a->nside != b->nside &&
        !(can_resize && is_power_of_two(a->nside) && is_power_of_two(b->nside)))
        die("%s has nside %" PRId64 ", but %s has nside %" PRId64 "%s", a->path, a->nside, b->path,
            b->nside, can_resize ? "; a mask is resized only between powers of two" : "");
}

/* Spectra have one unit only if the maps of a sky do. */
static const char *sky_unit(const map_file *files, int64_t count) {
    return strcmp(known_unit(files), known_unit(&files[count - 1])) ? "" : known_unit(files);
}

static char *spectrum_unit(const map_file *first, const map_file *last, int64_t maps_in_sky) {
    const char *a = sky_unit(first, maps_in_sky);
    const char *b = sky_unit(last, maps_in_sky);
    if (!*a || !*b)
        return format_text("%s", "");
    if (strcmp(a, b) != 0)
        return format_text("%s %s", a, b);
    return strpbrk(a, " ,/*^.") ? format_text("(%s)^2", a) : format_text("%s^2", a);
}

/* Gives the maps in each sky. If one of two has no I, the other's is dropped. */
static int open_skies(const spectrum_request *request, map_file *files) {
    map_file skies[MOST_SKIES][STOKES];
    int counts[MOST_SKIES] = {0};
    int least = STOKES;
    map_request map = request->map;
    for (int i = 0; i < request->paths.count; i++) {
        counts[i] = open_maps(request->paths.words[i], &map, skies[i]);
        least = counts[i] < least ? counts[i] : least;
        compare_nsides(skies[0], skies[i], false);
        compare_frames(request, skies[0], skies[i]);
        map.column = request->second_column ? request->second_column : map.column;
    }
    for (int i = 0; i < request->paths.count; i++) {
        const int dropped = counts[i] - least;
        if (dropped)
            map_file_close(skies[i]);
        for (int j = 0; j < least; j++)
            *files++ = skies[i][dropped + j];
    }
    return least;
}

/* A multi-order mask takes the map's nside. */
static map_file open_mask(const spectrum_request *request, const map_file *map) {
    const map_request first_column = {.column = "1",
                                      .is_mask = true,
                                      .ordering = request->map.ordering,
                                      .nside = map->nside,
                                      .ignore_checksum = request->map.ignore_checksum};
    map_file mask;
    int count = 0;
    fits_cause cause;
    require_fits(map_file_open(request->mask, &first_column, &mask, &count, &cause), &cause);
    return mask;
}

/* Whatever can be refused from the headers is refused before any pixel is read. */
static void compute(spectrum_result *result, target *where) {
    const spectrum_request *request = result->request;
    map_file *files = result->files;
    estimator *job = &result->job;
    *job = request->job;
    job->skies = request->paths.count;
    job->maps_in_sky = open_skies(request, files);
    const int count = result->count = (int)(job->skies * job->maps_in_sky);
    result->last_sky = &files[count - job->maps_in_sky];
    map_file mask = {0};
    if (request->mask) {
        mask = open_mask(request, files);
        compare_nsides(files, &mask, true);
        compare_frames(request, files, &mask);
        compare_frames(request, result->last_sky, &mask);
    }
    *where = target_find(requested_backend(request->backend));
    target_start(where, CHECK_AS_ENVIRONMENT_SAYS);

    estimator_start(job, where, files->nside);
    estimator_expect_room_for_mask(job, mask.nside);
    double *windows = windows_make(&request->windows, job);

    sky *loaded = &result->loaded;
    *loaded = sky_read(files, count, request->mask ? &mask : NULL,
                       request->remove_dipole     ? REMOVE_DIPOLE
                       : request->remove_monopole ? REMOVE_MONOPOLE
                                                  : REMOVE_NOTHING);
    estimator_plan(job);
    result->values = estimator_run(job, &loaded->maps, loaded->masked ? &loaded->keep : NULL, NULL);
    windows_divide(windows, job, result->values);
    free(windows);
    result->unit = spectrum_unit(&files[0], result->last_sky, job->maps_in_sky);
    for (int64_t i = 0; i < estimator_spectra(job) * (job->lmax + 1); i++)
        if (!isfinite(result->values[i]))
            die("the spectrum overflows at l = %" PRId64, i % (job->lmax + 1));
    if (request->bin_width)
        result->binned = bins_make(job, result->values, request->bin_width);
}

int spectrum_command(int argc, char **argv) {
    const spectrum_request request = parse_request(argc, argv);
    if (request.output && request.plot && same_file(request.output, request.plot))
        die_of_usage("--output and --plot name the same file");
    require_format(request.plot, FORMAT_SVG);
    output_file table = {0};
    output_file plot = {0};
    open_output(&request, request.output, &table);
    open_output(&request, request.plot, &plot);

    target where;
    spectrum_result result = {.request = &request};
    compute(&result, &where);

    if (request.output)
        spectrum_write_table(&table, &result);
    if (request.plot)
        spectrum_write_plot(&plot, &result);
    (request.output ? spectrum_print_header : spectrum_print_text)(stdout, &result);

    free(result.unit);
    free(result.values);
    bins_free(&result.binned);
    sky_free(&result.loaded);
    estimator_free(&result.job);
    target_stop(&where);
    return EXIT_SUCCESS;
}

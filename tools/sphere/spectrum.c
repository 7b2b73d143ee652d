#include "estimate.h"
#include "plot.h"
#include "sky.h"

#include "program/commands.h"
#include "program/formats.h"
#include "program/output.h"
#include "support/cli.h"
#include "support/escape.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct spectrum_request {
    cli_operands paths;
    map_request map;
    const char *second_column;
    const char *mask;
    const char *backend;
    const char *output;
    const char *plot;
    estimator job;
    bool remove_monopole;
    bool ignore_coordsys;
    bool force;
} spectrum_request;

typedef struct spectrum_result {
    const spectrum_request *request;
    map_file files[MOST_MAPS];
    int count;
    const map_file *last_sky; /* its first */
    sky loaded;
    estimator job;
    double *values;
    char *unit;
} spectrum_result;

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
        {"mask", "FILE", "a map of weights that multiply the pixels; 0 masks one", .text = &r.mask},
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
    if (r.second_column && r.paths.count == 1)
        die_of_usage("--column2 needs a second map");
    if (r.output &&
        (format_of_path(r.output) == FORMAT_PNG || format_of_path(r.output) == FORMAT_SVG))
        die_of_usage("cannot write %s: the output is text or FITS, and --plot draws it", r.output);
    return r;
}

static void open_output(const spectrum_request *request, const char *path, output_file *file) {
    if (!path)
        return;
    if (request->mask && same_file(path, request->mask))
        die("cannot write %s: it is an input", path);
    output_open_beside(file, path, request->force, request->paths);
}

static void compare_skies(const spectrum_request *request, const map_file *a, const map_file *b) {
    if (a->nside != b->nside)
        die("%s has nside %" PRId64 ", but %s has nside %" PRId64, a->path, a->nside, b->path,
            b->nside);
    if (*a->frame && *b->frame && strcasecmp(a->frame, b->frame) != 0 && !request->ignore_coordsys)
        die("%s is in %s coordinates, but %s is in %s; rotate one, or give --ignore-coordsys if a "
            "header is wrong",
            a->path, a->frame, b->path, b->frame);
}

static const char *known_unit(const map_file *file) {
    return strcasecmp(file->unit, "unknown") ? file->unit : "";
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
        compare_skies(request, skies[0], skies[i]);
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
        compare_skies(request, files, &mask);
        compare_skies(request, result->last_sky, &mask);
    }
    *where = target_find(requested_backend(request->backend));
    target_start(where, CHECK_AS_ENVIRONMENT_SAYS);

    estimator_start(job, where, files->nside);

    sky *loaded = &result->loaded;
    *loaded = sky_read(files, count, request->mask ? &mask : NULL, request->remove_monopole);
    estimator_plan(job);
    result->values = estimator_run(job, &loaded->maps, loaded->masked ? &loaded->keep : NULL, NULL);
    result->unit = spectrum_unit(&files[0], result->last_sky, job->maps_in_sky);
    for (int64_t i = 0; i < estimator_spectra(job) * (job->lmax + 1); i++)
        if (!isfinite(result->values[i]))
            die("the spectrum overflows at l = %" PRId64, i % (job->lmax + 1));
}

static void print_labelled(FILE *out, const char *label, const char *text) {
    fputs(label, out);
    put_single_line(out, text);
}

static void print_header(FILE *out, const spectrum_result *result) {
    const spectrum_request *request = result->request;
    const estimator *job = &result->job;
    fprintf(out, "# geodet %s: %s spectrum\n", geodet_version(),
            job->skies == 2 ? "cross" : "power");
    for (int i = 0; i < result->count; i++) {
        const map_file *file = &result->files[i];
        print_labelled(out, "# map: ", file->path);
        print_labelled(out, ", column ", file->column_name);
        fprintf(out, ", %s order, %" PRId64 " of %" PRId64 " pixels kept\n",
                file->indexing == INDEXING_MULTI_ORDER ? "NUNIQ"
                : file->nested                         ? "NEST"
                                                       : "RING",
                result->loaded.kept[i], file->pixels);
        if (file->negated)
            fputs("# U negated, from the IAU's convention\n", out);
        if (request->remove_monopole && !file->is_q_or_u)
            fprintf(out, "# monopole removed: %.10e\n", result->loaded.monopole[i]);
    }
    if (request->mask) {
        print_labelled(out, "# mask: ", request->mask);
        fputc('\n', out);
    }
    fprintf(out, "# nside %" PRId64 ", lmax %" PRId64 ", iterations %" PRId64 ", %s weights\n",
            job->nside, job->lmax, job->iterations, job->ring_weights ? "ring" : "uniform");
    if (*result->unit) {
        print_labelled(out, "# unit: ", result->unit);
        fputc('\n', out);
    }
    fprintf(out, "# back end: %s (%s)\n", job->info.backend, job->where->hardware.name);
}

static void print_text(FILE *out, const spectrum_result *result) {
    print_header(out, result);
    const estimator *job = &result->job;
    static const char *const titles[] = {"TT", "EE BB EB", "TT EE BB TE EB TB"};
    fprintf(out, "# l %s\n", titles[job->maps_in_sky - 1]);
    for (int64_t l = 0; l <= job->lmax; l++) {
        fprintf(out, "%" PRId64, l);
        for (int i = 0; i < estimator_spectra(job); i++)
            fprintf(out, " %.16e", result->values[i * (job->lmax + 1) + l]);
        fputc('\n', out);
    }
}

static void print_fits(FILE *out, const spectrum_result *result) {
    char *comments = NULL;
    size_t length = 0;
    FILE *header = open_memstream(&comments, &length);
    if (header)
        print_header(header, result);
    if (!header || fclose(header) != 0)
        die("out of memory");
    const estimator *job = &result->job;
    const spectrum_table table = {
        result->values,  estimator_spectra(job), job->lmax,         job->nside,
        job->iterations, result->unit,           job->info.backend, comments};
    fits_cause cause;
    require_fits(spectrum_table_write(out, &table, &cause), &cause);
    free(comments);
}

static void write_table(output_file *file, const spectrum_result *result) {
    const bool fits = format_of_path(file->path) == FORMAT_FITS;
    (fits ? print_fits : print_text)(file->stream, result);
    output_commit(file);
}

static void write_plot(output_file *file, const spectrum_result *result) {
    const estimator *job = &result->job;
    const map_file *files = result->files;
    char *title = job->skies == 2 ? format_text("%s \u00d7 %s", basename(files[0].path),
                                                basename(result->last_sky->path))
                                  : format_text("%s", basename(files[0].path));
    char *subtitle = format_text(
        "%s spectrum%s; nside %" PRId64 ", %.1f%% of the sky%s; back end %s",
        job->skies == 2 ? "Cross" : "Power", job->maps_in_sky == 2 ? " of E" : "", job->nside,
        100 * (double)result->loaded.kept[0] / (double)files[0].pixels,
        result->request->remove_monopole ? ", monopole removed" : "", job->info.backend);
    plot_spectrum(file->stream,
                  &(spectrum_plot){title, subtitle, result->unit, job->lmax, result->values, NULL});
    free(subtitle);
    free(title);
    output_commit(file);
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
        write_table(&table, &result);
    if (request.plot)
        write_plot(&plot, &result);
    (request.output ? print_header : print_text)(stdout, &result);

    free(result.unit);
    free(result.values);
    sky_free(&result.loaded);
    estimator_free(&result.job);
    target_stop(&where);
    return EXIT_SUCCESS;
}

#include "spectrum_output.h"

#include "plot.h"

#include "program/formats.h"
#include "support/escape.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void print_labelled(FILE *out, const char *label, const char *text) {
    fputs(label, out);
    put_single_line(out, text);
}

static void print_corrections(FILE *out, const spectrum_request *request) {
    for (int i = 0; i < MOST_SKIES; i++) {
        if (request->windows.beams[i]) {
            print_labelled(out,
                           i ? "# divided by the second map's beam: " : "# divided by the beam: ",
                           request->windows.beams[i]);
            fputc('\n', out);
        }
    }
    if (request->windows.pixel_window)
        fputs("# divided by the pixel window\n", out);
    if (request->bin_width)
        fprintf(out, "# means over bins of %" PRId64 " multipoles, whose middles are l\n",
                request->bin_width);
}

/* Its comments are left to fill. */
static spectrum_table table_of(const spectrum_result *result) {
    const estimator *job = &result->job;
    const bins *binned = &result->binned;
    return (spectrum_table){.values = binned->count ? binned->values : result->values,
                            .count = estimator_spectra(job),
                            .rows = binned->count ? binned->count : job->lmax + 1,
                            .multipoles = binned->multipoles,
                            .lmax = job->lmax,
                            .nside = job->nside,
                            .iterations = job->iterations,
                            .unit = result->unit,
                            .backend = job->info.backend};
}

void spectrum_print_header(FILE *out, const spectrum_result *result) {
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
        const double *removed = result->loaded.removed[i];
        if ((request->remove_monopole || request->remove_dipole) && !file->is_q_or_u)
            fprintf(out, "# monopole removed: %.10e\n", removed[0]);
        if (request->remove_dipole && !file->is_q_or_u)
            fprintf(out, "# dipole removed: %.10e %.10e %.10e\n", removed[1], removed[2],
                    removed[3]);
    }
    if (request->mask) {
        print_labelled(out, "# mask: ", request->mask);
        fputc('\n', out);
    }
    print_corrections(out, request);
    fprintf(out, "# nside %" PRId64 ", lmax %" PRId64 ", iterations %" PRId64 ", %s weights\n",
            job->nside, job->lmax, job->iterations, job->ring_weights ? "ring" : "uniform");
    if (*result->unit) {
        print_labelled(out, "# unit: ", result->unit);
        fputc('\n', out);
    }
    fprintf(out, "# back end: %s (%s)\n", job->info.backend, job->where->hardware.name);
}

void spectrum_print_text(FILE *out, const spectrum_result *result) {
    spectrum_print_header(out, result);
    const estimator *job = &result->job;
    static const char *const titles[] = {"TT", "EE BB EB", "TT EE BB TE EB TB"};
    fprintf(out, "# l %s\n", titles[job->maps_in_sky - 1]);
    const spectrum_table table = table_of(result);
    for (int64_t row = 0; row < table.rows; row++) {
        fprintf(out, "%.10g", table.multipoles ? table.multipoles[row] : (double)row);
        for (int i = 0; i < table.count; i++)
            fprintf(out, " %.16e", table.values[i * table.rows + row]);
        fputc('\n', out);
    }
}

static void print_fits(FILE *out, const spectrum_result *result) {
    char *comments = NULL;
    size_t length = 0;
    FILE *header = open_memstream(&comments, &length);
    if (header)
        spectrum_print_header(header, result);
    if (!header || fclose(header) != 0)
        die("out of memory");
    spectrum_table table = table_of(result);
    table.comments = comments;
    fits_cause cause;
    require_fits(spectrum_table_write(out, &table, &cause), &cause);
    free(comments);
}

void spectrum_write_table(output_file *file, const spectrum_result *result) {
    const bool fits = format_of_path(file->path) == FORMAT_FITS;
    (fits ? print_fits : spectrum_print_text)(file->stream, result);
    output_commit(file);
}

void spectrum_write_plot(output_file *file, const spectrum_result *result) {
    const estimator *job = &result->job;
    const map_file *files = result->files;
    char *title = job->skies == 2 ? format_text("%s \u00d7 %s", basename(files[0].path),
                                                basename(result->last_sky->path))
                                  : format_text("%s", basename(files[0].path));
    char *subtitle =
        format_text("%s spectrum%s; nside %" PRId64 ", %.1f%% of the sky%s; back end %s",
                    job->skies == 2 ? "Cross" : "Power", job->maps_in_sky == 2 ? " of E" : "",
                    job->nside, 100 * (double)result->loaded.kept[0] / (double)files[0].pixels,
                    result->request->remove_dipole     ? ", dipole removed"
                    : result->request->remove_monopole ? ", monopole removed"
                                                       : "",
                    job->info.backend);
    double *steps = result->binned.count ? bins_as_steps(&result->binned, job->lmax) : NULL;
    plot_spectrum(file->stream, &(spectrum_plot){title, subtitle, result->unit, job->lmax,
                                                 steps ? steps : result->values, NULL});
    free(steps);
    free(subtitle);
    free(title);
    output_commit(file);
}

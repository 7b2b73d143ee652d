#include "estimate.h"
#include "plot.h"

#include "program/commands.h"
#include "program/formats.h"
#include "program/output.h"
#include "support/cli.h"
#include "support/progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ITERATIONS = 3 };

/* HEALPix has no exact quadrature: three iterations leave errors of up to about 1e-5 here. */
static const double RECOVERY_TOLERANCE = 1e-4;

static double bump(double l, double centre, double width) {
    return exp(-0.5 * pow((l - centre) / width, 2));
}

/* A toy in the shape of the microwave background's spectrum: a plateau and five peaks, in uK^2. */
static double *model_spectrum(int64_t lmax) {
    double *spectrum = allocate_zeroed((size_t)lmax + 1, sizeof *spectrum);
    for (int64_t degree = 2; degree <= lmax; degree++) {
        const double l = (double)degree;
        const double plateau = 750 / (1 + pow(l / 1300, 4));
        const double peaks = 4950 * bump(l, 220, 88) + 1800 * bump(l, 535, 78) +
                             1850 * bump(l, 812, 88) + 740 * bump(l, 1130, 85) +
                             490 * bump(l, 1425, 90);
        spectrum[degree] = 2 * M_PI * (plateau + peaks) / (l * (l + 1));
    }
    return spectrum;
}

static geodet_array draw_coefficients(const estimator *job, const double *model) {
    const geodet_array spectrum = {(void *)model, GEODET_FLOAT64, GEODET_HOST, 1, {job->lmax + 1}};
    const geodet_array drawn =
        array_create(GEODET_COMPLEX128, job->where->device, 1, job->info.coefficients);
    const geodet_call call = {.size = sizeof call, .stream = job->where->stream};
    require_ok(geodet_random_coefficients(job->where->context, &spectrum, 0, &drawn, NULL, &call));
    return drawn;
}

static geodet_call checked_call(const estimator *job, geodet_report *report) {
    geodet_call call = progress_call();
    call.stream = job->where->stream;
    call.report = report;
    return call;
}

static geodet_array make_sky(const estimator *job, const geodet_array *coefficients,
                             geodet_report *report) {
    geodet_array map = array_create(GEODET_FLOAT64, job->where->device, 1, job->info.pixels);
    const geodet_call call = checked_call(job, report);
    progress_begin("making the sky");
    require_ok(geodet_sht_synthesis(job->plans[0], coefficients, &map, &call));
    progress_end();
    const geodet_array host = array_create(GEODET_FLOAT64, GEODET_HOST, 1, job->info.pixels);
    require_ok(geodet_array_copy(&map, &host, call.stream));
    geodet_array_free(&map);
    return host;
}

static void print_check(const char *step, const geodet_report *report) {
    printf("%-10s matches the reference: error %.1e, bound %.1e\n", step, report->norm_error,
           report->norm_bound);
    flush_stdout();
}

static double *round_trip(const estimator *job, const double *model) {
    geodet_report report;
    geodet_report_init(&report, sizeof report);
    geodet_array coefficients = draw_coefficients(job, model);
    geodet_array map = make_sky(job, &coefficients, &report);
    print_check("Synthesis", &report);
    double *recovered = estimator_run(job, &map, NULL, &report);
    print_check("Analysis", &report);

    double *drawn = estimator_spectrum(job, &coefficients);
    double worst = 0;
    for (int64_t l = 2; l <= job->lmax; l++) {
        const double error = fabs(recovered[l] / drawn[l] - 1);
        if (!(error <= RECOVERY_TOLERANCE))
            die("C(%" PRId64 ") came back as %g, not %g", l, recovered[l], drawn[l]);
        worst = fmax(worst, error);
    }
    printf("Recovered  the sky's spectrum to %.1e at every l from 2 to %" PRId64 "\n", worst,
           job->lmax);
    if (!strcmp(job->info.backend, "reference"))
        printf("Note       the reference was compared with itself; 'geodet info' lists the back "
               "ends\n");
    free(drawn);
    geodet_array_free(&map);
    geodet_array_free(&coefficients);
    return recovered;
}

static void write_plot(output_file *file, const estimator *job, const double *recovered,
                       const double *model) {
    char *subtitle =
        format_text("HEALPix nside %" PRId64 "; back end %s", job->nside, job->info.backend);
    plot_spectrum(file->stream, &(spectrum_plot){"A simulated sky's power spectrum", subtitle,
                                                 "\u00b5K\u00b2", job->lmax, recovered, model});
    free(subtitle);
    output_commit(file);
}

int demo_command(int argc, char **argv) {
    const char *backend = NULL;
    const char *plot_path = NULL;
    int64_t nside = 512;
    bool force = false;
    const cli_option options[] = {
        {"nside", "N", "the sky's resolution (default: 512); lmax is 2 * N", .number = &nside,
         .least = 32, .most = 8192},
        {"backend", "NAME", "run on this one (default: GEODET_BACKEND, else the best)",
         .text = &backend},
        {"plot", "FILE", "write an SVG plot", .text = &plot_path},
        {"force", NULL, "replace the plot if it exists", .flag = &force},
    };
    const cli_syntax syntax = {
        "[OPTION]...",
        "Makes a random sky from a built-in spectrum, recovers the spectrum, "
        "and checks\nboth transforms against the reference.",
        options, COUNT_OF(options), 0};
    cli_parse(&syntax, argc, argv);
    require_format(plot_path, FORMAT_SVG);
    output_file plot = {0};
    if (plot_path)
        output_open(&plot, plot_path, force);

    target where = target_find(requested_backend(backend));
    target_start(&where, CHECK_AS_ENVIRONMENT_SAYS);
    estimator job = {.lmax = 2 * nside, .iterations = ITERATIONS, .skies = 1, .maps_in_sky = 1};
    estimator_start(&job, &where, nside);
    estimator_plan(&job);
    printf("Back end   %s (%s)\n", job.info.backend, where.hardware.name);
    printf("Sky        nside %" PRId64 ", %" PRId64 " pixels, lmax %" PRId64 "\n", nside,
           job.info.pixels, job.lmax);
    flush_stdout();

    double *model = model_spectrum(job.lmax);
    double *recovered = round_trip(&job, model);
    if (plot_path) {
        write_plot(&plot, &job, recovered, model);
        printf("Plot       %s\n", plot_path);
    }
    free(recovered);
    free(model);
    estimator_free(&job);
    target_stop(&where);
    return EXIT_SUCCESS;
}

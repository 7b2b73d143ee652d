#include "estimate.h"

#include "program/cli.h"
#include "program/progress.h"

#include <inttypes.h>

geodet_array array_create(geodet_dtype dtype, int32_t device, int64_t rows, int64_t length) {
    geodet_array array = {NULL, dtype, device, 2, {rows, length}};
    require_ok(geodet_array_allocate(&array));
    return array;
}

/* Linux grants memory that it lacks, and kills the program much later, when it is touched. */
static void check_fit(const estimator *job, int32_t device, double bytes) {
    geodet_device_info info;
    geodet_device_info_init(&info, sizeof info);
    require_ok(geodet_device_describe(device, &info));
    if (info.memory_bytes > 0 && bytes > (double)info.memory_bytes)
        die("nside %" PRId64 " with lmax %" PRId64
            " does not fit: it needs at least %.4g GiB of memory, and %s has %.4g GiB",
            job->nside, job->lmax, bytes * 0x1p-30, device == GEODET_HOST ? "the host" : info.name,
            (double)info.memory_bytes * 0x1p-30);
}

static double map_bytes(const estimator *job) {
    const double pixels = 12 * (double)job->nside * (double)job->nside;
    return (double)job->maps * pixels * (sizeof(double) + sizeof(bool));
}

static double array_bytes_on_device(const estimator *job) {
    const double coefficients = 0.5 * ((double)job->lmax + 1) * ((double)job->lmax + 2);
    return map_bytes(job) + (double)job->maps * coefficients * 2 * sizeof(double);
}

void estimator_check_size(const estimator *job) {
    check_fit(job, job->where->device, array_bytes_on_device(job));
    check_fit(job, GEODET_HOST, map_bytes(job));
}

static geodet_call call_for(const estimator *job) {
    geodet_call call = progress_call();
    call.stream = job->where->stream;
    return call;
}

void estimator_plan(estimator *job) {
    geodet_sht_options options;
    geodet_sht_options_init(&options, sizeof options);
    options.lmax = job->lmax;
    options.weights = job->ring_weights ? GEODET_WEIGHTS_RING : GEODET_WEIGHTS_DEFAULT;
    geodet_grid *grid = NULL;
    require_ok(geodet_grid_create_healpix(job->nside, GEODET_ORDER_RING, &grid));
    const geodet_call call = call_for(job);
    progress_begin("planning");
    require_ok(geodet_sht_create(job->where->context, grid, job->where->device, &options, &call,
                                 &job->plan));
    progress_end();
    geodet_grid_destroy(grid);
    geodet_sht_info_init(&job->info, sizeof job->info);
    require_ok(geodet_sht_describe(job->plan, &job->info));
}

static geodet_array bring_to_device(const estimator *job, const geodet_array *array) {
    if (job->where->device == array->device)
        return *array;
    const geodet_array copy =
        array_create(array->dtype, job->where->device, array->shape[0], array->shape[1]);
    require_ok(geodet_array_copy(array, &copy, job->where->stream));
    return copy;
}

static void free_if_copy(geodet_array *array) {
    if (array->device != GEODET_HOST)
        geodet_array_free(array);
}

double *estimator_spectrum(const estimator *job, const geodet_array *coefficients) {
    geodet_array first = *coefficients;
    first.shape[0] = 1;
    geodet_array second = first;
    second.data = (double *)first.data + 2 * first.shape[1];
    geodet_array spectrum = array_create(GEODET_FLOAT64, first.device, 1, job->lmax + 1);
    const geodet_call call = call_for(job);
    require_ok(geodet_spectrum(job->where->context, &first,
                               coefficients->shape[0] == 2 ? &second : NULL, &spectrum, NULL,
                               &call));
    geodet_array result = spectrum;
    result.device = GEODET_HOST;
    result.data = allocate_zeroed((size_t)job->lmax + 1, sizeof(double));
    require_ok(geodet_array_copy(&spectrum, &result, call.stream));
    geodet_array_free(&spectrum);
    return result.data;
}

double *estimator_run(const estimator *job, const geodet_array *maps, const geodet_array *keep,
                      geodet_report *report) {
    const int32_t device = job->where->device;
    geodet_array input = bring_to_device(job, maps);
    geodet_array mask = keep ? bring_to_device(job, keep) : (geodet_array){.device = GEODET_HOST};
    geodet_analysis_options options;
    geodet_analysis_options_init(&options, sizeof options);
    options.iterations = job->iterations;
    options.mask = keep ? &mask : NULL;

    geodet_call call = call_for(job);
    call.report = report;
    require_ok(geodet_sht_workspace_bytes(job->plan, job->maps, &options, &call.workspace_bytes));
    check_fit(job, device, array_bytes_on_device(job) + (double)call.workspace_bytes);
    geodet_array workspace = array_create(GEODET_BOOL, device, 1, call.workspace_bytes);
    call.workspace = workspace.data;
    geodet_array coefficients =
        array_create(GEODET_COMPLEX128, device, job->maps, job->info.coefficients);

    progress_begin("analysing on %s", job->info.backend);
    require_ok(geodet_sht_analysis(job->plan, &input, &coefficients, &options, &call));
    progress_end();
    double *spectrum = estimator_spectrum(job, &coefficients);

    geodet_array_free(&coefficients);
    geodet_array_free(&workspace);
    free_if_copy(&mask);
    free_if_copy(&input);
    return spectrum;
}

#include "estimate.h"

#include "support/cli.h"
#include "support/progress.h"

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

int estimator_spectra(const estimator *job) {
    return (int)(job->maps_in_sky * (job->maps_in_sky + 1) / 2);
}

static double map_bytes(const estimator *job) {
    const double pixels = 12 * (double)job->nside * (double)job->nside;
    return (double)(job->skies * job->maps_in_sky) * pixels * (sizeof(double) + sizeof(bool));
}

static double array_bytes_on_device(const estimator *job) {
    const double coefficients = 0.5 * ((double)job->lmax + 1) * ((double)job->lmax + 2);
    return map_bytes(job) +
           (double)(job->skies * job->maps_in_sky) * coefficients * 2 * sizeof(double);
}

void estimator_start(estimator *job, const target *where, int64_t nside) {
    const int64_t resolved = 3 * nside - 1;
    job->where = where;
    job->nside = nside;
    job->lmax = job->lmax < 0 ? resolved : job->lmax;
    check_fit(job, job->where->device, array_bytes_on_device(job));
    check_fit(job, GEODET_HOST, map_bytes(job));
    if (job->lmax > resolved && !job->allow_aliasing)
        die("lmax is above 3 * nside - 1 = %" PRId64
            ", so the result would be aliased, and iterations may diverge; --allow-aliasing goes "
            "on",
            resolved);
}

void estimator_expect_room_for_mask(const estimator *job, int64_t nside) {
    const estimator as_mask = {.nside = nside, .lmax = job->lmax};
    check_fit(&as_mask, GEODET_HOST, 12 * (double)nside * (double)nside * sizeof(double));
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
    const int first = job->maps_in_sky == 2;
    for (int i = first; i <= (job->maps_in_sky > 1); i++) {
        options.spin = 2 * i;
        require_ok(geodet_sht_create(job->where->context, grid, job->where->device, &options, &call,
                                     &job->plans[i]));
    }
    progress_end();
    geodet_grid_destroy(grid);
    geodet_sht_info_init(&job->info, sizeof job->info);
    require_ok(geodet_sht_describe(job->plans[first], &job->info));
}

void estimator_free(const estimator *job) {
    geodet_sht_destroy(job->plans[0]);
    geodet_sht_destroy(job->plans[1]);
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

/* Not a copy. */
static geodet_array rows_of(geodet_array array, int64_t first, int64_t count) {
    array.data = (char *)array.data + first * array.shape[1] * geodet_dtype_bytes(array.dtype);
    array.shape[0] = count;
    return array;
}

/* EE, BB and EB. */
static void find_e_and_b_spectra(const estimator *job, const geodet_array *first,
                                 const geodet_array *last, const geodet_array *spectra,
                                 const geodet_call *call) {
    static const int pairs[][2] = {{0, 0}, {1, 1}, {0, 1}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const geodet_array left = rows_of(*first, pairs[i][0], 1);
        const geodet_array right = rows_of(*last, pairs[i][1], 1);
        const geodet_array spectrum = rows_of(*spectra, (int64_t)i, 1);
        require_ok(geodet_spectrum(job->where->context, &left,
                                   right.data == left.data ? NULL : &right, &spectrum, NULL, call));
    }
}

double *estimator_spectrum(const estimator *job, const geodet_array *coefficients) {
    const int64_t each = job->maps_in_sky;
    const geodet_array first = rows_of(*coefficients, 0, each);
    const geodet_array last = rows_of(*coefficients, coefficients->shape[0] - each, each);
    geodet_array spectra =
        array_create(GEODET_FLOAT64, first.device, estimator_spectra(job), job->lmax + 1);
    const geodet_call call = call_for(job);
    if (each == 2)
        find_e_and_b_spectra(job, &first, &last, &spectra, &call);
    else
        require_ok((each == 3 ? geodet_polarised_spectra : geodet_spectrum)(
            job->where->context, &first, last.data == first.data ? NULL : &last, &spectra, NULL,
            &call));
    geodet_array result = spectra;
    result.device = GEODET_HOST;
    result.data = allocate_zeroed((size_t)(spectra.shape[0] * spectra.shape[1]), sizeof(double));
    require_ok(geodet_array_copy(&spectra, &result, call.stream));
    geodet_array_free(&spectra);
    return result.data;
}

/* Maps on the device, a field at a time: I with the first plan, or Q and U with the second. */
typedef struct fields {
    geodet_array maps;
    geodet_array keep; /* without data if all are kept */
    int64_t first;     /* the field's first row */
    int64_t count;
    const geodet_sht *plan;
    geodet_array own_maps;
    geodet_array own_keep;
    geodet_analysis_options options;
} fields;

static fields fields_open(const estimator *job, const geodet_array *maps,
                          const geodet_array *keep) {
    return (fields){.maps = bring_to_device(job, maps),
                    .keep =
                        keep ? bring_to_device(job, keep) : (geodet_array){.device = GEODET_HOST}};
}

static bool fields_next(const estimator *job, fields *field) {
    field->first += field->count;
    if (field->first == field->maps.shape[0])
        return false;
    field->count = job->maps_in_sky != 2 && field->first % job->maps_in_sky == 0 ? 1 : 2;
    field->plan = job->plans[field->count - 1];
    field->own_maps = rows_of(field->maps, field->first, field->count);
    geodet_analysis_options_init(&field->options, sizeof field->options);
    field->options.iterations = job->iterations;
    if (field->keep.data) {
        field->own_keep = rows_of(field->keep, field->first, field->count);
        field->options.mask = &field->own_keep;
    }
    return true;
}

static void fields_close(fields *field) {
    free_if_copy(&field->keep);
    free_if_copy(&field->maps);
}

double *estimator_run(const estimator *job, const geodet_array *maps, const geodet_array *keep,
                      geodet_report *report) {
    const int32_t device = job->where->device;
    fields field = fields_open(job, maps, keep);
    geodet_array coefficients =
        array_create(GEODET_COMPLEX128, device, maps->shape[0], job->info.coefficients);
    while (fields_next(job, &field)) {
        geodet_call call = call_for(job);
        call.report = report;
        require_ok(geodet_sht_workspace_bytes(field.plan, field.count, &field.options,
                                              &call.workspace_bytes));
        check_fit(job, device, array_bytes_on_device(job) + (double)call.workspace_bytes);
        geodet_array workspace = array_create(GEODET_BOOL, device, 1, call.workspace_bytes);
        call.workspace = workspace.data;
        const geodet_array own = rows_of(coefficients, field.first, field.count);
        progress_begin("analysing on %s", job->info.backend);
        require_ok(geodet_sht_analysis(field.plan, &field.own_maps, &own, &field.options, &call));
        progress_end();
        geodet_array_free(&workspace);
    }
    double *spectra = estimator_spectrum(job, &coefficients);
    geodet_array_free(&coefficients);
    fields_close(&field);
    return spectra;
}

void estimator_smooth(const estimator *job, const geodet_array *maps, const geodet_array *keep,
                      double fwhm) {
    fields field = fields_open(job, maps, keep);
    geodet_array beam = array_create(GEODET_FLOAT64, GEODET_HOST, 1, job->lmax + 1);
    while (fields_next(job, &field)) {
        require_ok(geodet_gaussian_beam(
            fwhm, field.count == 1 ? 0 : 2,
            &(geodet_array){beam.data, beam.dtype, GEODET_HOST, 1, {job->lmax + 1}}));
        geodet_array placed = bring_to_device(job, &beam);
        geodet_filter_options filter;
        geodet_filter_options_init(&filter, sizeof filter);
        filter.factors =
            &(geodet_array){placed.data, placed.dtype, placed.device, 1, {job->lmax + 1}};
        const geodet_call call = call_for(job);
        progress_begin("smoothing on %s", job->info.backend);
        require_ok(geodet_sht_regrid(field.plan, field.plan, &field.own_maps, &field.own_maps,
                                     &field.options, &filter, &call));
        progress_end();
        free_if_copy(&placed);
    }
    if (field.maps.device != GEODET_HOST)
        require_ok(geodet_array_copy(&field.maps, maps, job->where->stream));
    geodet_array_free(&beam);
    fields_close(&field);
}

#include "pipeline.h"

#include "modes.h"
#include "runtime/call.h"
#include "runtime/sized.h"
#include "spectrum.h"

geodet_status pipeline_open(pipeline *it, const geodet_sht *plan, const geodet_call *call) {
    spi_error *error = &it->error;
    REQUIRE(plan);
    if (plan->comm)
        return SPI_FAIL(error, GEODET_ERROR_UNSUPPORTED, "the plan is spread over ranks");
    geodet_call given;
    SPI_TRY(call_read(call, &given, error));
    it->plan = plan;
    it->wanted = given.report;
    it->worst_verdict = -1;
    geodet_report_init(&it->latest, sizeof it->latest);
    it->call = (geodet_call){.size = sizeof it->call,
                             .stream = given.stream,
                             .report = given.report ? &it->latest : NULL};
    return place_open(plan->device, given.stream, &it->home, error);
}

geodet_status pipeline_close(pipeline *it, const char *function, geodet_status status) {
    const place host = place_host(NULL);
    for (const geodet_array *array = it->arrays; array < it->arrays + it->count; array++)
        place_release_queued(array->device == GEODET_HOST ? &host : &it->home, array->data);
    return error_publish(function, status, &it->error);
}

geodet_status pipeline_array(pipeline *it, bool on_host, geodet_dtype dtype, const shape *of,
                             const geodet_array **array) {
    if (of->ndim > GEODET_MAX_DIMS)
        return FAIL_ARGUMENT(&it->error, "the batch has too many axes: an array has at most %d",
                             GEODET_MAX_DIMS);
    const place host = place_host(&it->error);
    geodet_array *made = &it->arrays[it->count++];
    *made = (geodet_array){NULL, dtype, on_host ? GEODET_HOST : it->plan->device, of->ndim, {0}};
    for (int64_t axis = 0; axis < of->ndim; axis++)
        made->shape[axis] = of->length[axis];
    *array = made;
    int64_t bytes = 0;
    SPI_TRY(array_measure(made, "scratch", &bytes, &it->error));
    return place_allocate_queued(on_host ? &host : &it->home, bytes, "scratch", &made->data);
}

geodet_status pipeline_sets(pipeline *it, const geodet_sht *plan, shape batch,
                            const geodet_array **sets) {
    const shape whole = modes_shape(&plan->problem.modes, batch);
    return pipeline_array(it, false, dtype_complex(plan->problem.precision), &whole, sets);
}

geodet_status pipeline_expect_maps(pipeline *it, const geodet_sht *plan, const geodet_array *maps,
                                   const char *name, shape *batch) {
    int64_t bytes = 0;
    SPI_TRY(array_check(maps, name, &bytes, &it->error));
    *batch = array_leading(maps, 1);
    if (plan->problem.spin)
        *batch = shape_with(array_leading(maps, 2), 2);
    const shape whole = shape_with(*batch, plan->problem.pixels);
    return array_expect(maps, name, plan->problem.precision, &whole, &it->error);
}

geodet_status pipeline_expect_sets(pipeline *it, const geodet_array *sets, const char *name,
                                   shape batch) {
    const shape whole = modes_shape(&it->plan->problem.modes, batch);
    return array_expect(sets, name, dtype_complex(it->plan->problem.precision), &whole, &it->error);
}

static geodet_status keep_report(pipeline *it, geodet_status status) {
    if (it->wanted && it->latest.verdict > it->worst_verdict &&
        (status == GEODET_OK || status == GEODET_ERROR_MISMATCH)) {
        it->worst_verdict = it->latest.verdict;
        sized_write(it->wanted, &it->latest, sizeof it->latest);
    }
    return status;
}

geodet_status pipeline_done(pipeline *it, geodet_status status) {
    if (status != GEODET_OK)
        (void)SPI_FAIL(&it->error, status, "%s", geodet_last_error());
    return keep_report(it, status);
}

spi_filter pipeline_identity(const pipeline *it) {
    const spi_modes *modes = &it->plan->problem.modes;
    return (spi_filter){.from = *modes, .to = *modes, .spacing = 1, .scale = 1, .order_factor = 1};
}

geodet_status pipeline_filter(pipeline *it, spi_filter job, filter_arrays arrays) {
    return keep_report(it, filter_run(it->plan->context, job, &arrays, &it->call, &it->error));
}

geodet_status pipeline_cross_spectra(pipeline *it, const geodet_array *a, const geodet_array *b,
                                     const geodet_array *spectra) {
    const spi_spectrum job = {.modes = it->plan->problem.modes};
    return keep_report(it,
                       spectrum_run(it->plan->context, job, a, b, spectra, &it->call, &it->error));
}

geodet_status pipeline_copy(pipeline *it, const geodet_array *source,
                            const geodet_array *destination) {
    return pipeline_done(it, geodet_array_copy(source, destination, it->call.stream));
}

#include "pipeline.h"

#include "modes.h"
#include "runtime/call.h"
#include "runtime/sized.h"
#include "spectrum.h"

geodet_status pipeline_open(pipeline *run, const geodet_sht *plan, const geodet_call *call) {
    spi_error *error = &run->error;
    REQUIRE(plan);
    if (plan->comm)
        return SPI_FAIL(error, GEODET_ERROR_UNSUPPORTED, "the plan is spread over ranks");
    geodet_call given;
    SPI_TRY(call_read(call, &given, error));
    run->plan = plan;
    run->wanted = given.report;
    run->worst_verdict = -1;
    geodet_report_init(&run->latest, sizeof run->latest);
    run->call = (geodet_call){.size = sizeof run->call,
                              .stream = given.stream,
                              .report = given.report ? &run->latest : NULL};
    return place_open(plan->device, given.stream, &run->home, error);
}

geodet_status pipeline_close(pipeline *run, const char *function, geodet_status status) {
    const place host = place_host(NULL);
    for (const geodet_array *array = run->arrays; array < run->arrays + run->count; array++)
        place_release_queued(array->device == GEODET_HOST ? &host : &run->home, array->data);
    return error_publish(function, status, &run->error);
}

geodet_status pipeline_array(pipeline *run, bool on_host, geodet_dtype dtype, const shape *of,
                             const geodet_array **array) {
    if (of->ndim > GEODET_MAX_DIMS)
        return FAIL_ARGUMENT(&run->error, "the batch has too many axes: an array has at most %d",
                             GEODET_MAX_DIMS);
    const place host = place_host(&run->error);
    geodet_array *made = &run->arrays[run->count++];
    *made = (geodet_array){NULL, dtype, on_host ? GEODET_HOST : run->plan->device, of->ndim, {0}};
    for (int64_t axis = 0; axis < of->ndim; axis++)
        made->shape[axis] = of->length[axis];
    *array = made;
    int64_t bytes = 0;
    SPI_TRY(array_measure(made, "scratch", &bytes, &run->error));
    return place_allocate_queued(on_host ? &host : &run->home, bytes, "scratch", &made->data);
}

geodet_status pipeline_sets(pipeline *run, const geodet_sht *plan, shape batch,
                            const geodet_array **sets) {
    const shape whole = modes_shape(&plan->problem.modes, batch);
    return pipeline_array(run, false, dtype_complex(plan->problem.precision), &whole, sets);
}

geodet_status pipeline_expect_maps(pipeline *run, const geodet_sht *plan, const geodet_array *maps,
                                   const char *name, shape *batch) {
    int64_t bytes = 0;
    SPI_TRY(array_check(maps, name, &bytes, &run->error));
    *batch = array_leading(maps, 1);
    if (plan->problem.spin)
        *batch = shape_with(array_leading(maps, 2), 2);
    const shape whole = shape_with(*batch, plan->problem.pixels);
    return array_expect(maps, name, plan->problem.precision, &whole, &run->error);
}

geodet_status pipeline_expect_sets(pipeline *run, const geodet_array *sets, const char *name,
                                   shape batch) {
    const shape whole = modes_shape(&run->plan->problem.modes, batch);
    return array_expect(sets, name, dtype_complex(run->plan->problem.precision), &whole,
                        &run->error);
}

static geodet_status keep_report(pipeline *run, geodet_status status) {
    if (run->wanted && run->latest.verdict > run->worst_verdict &&
        (status == GEODET_OK || status == GEODET_ERROR_MISMATCH)) {
        run->worst_verdict = run->latest.verdict;
        sized_write(run->wanted, &run->latest, sizeof run->latest);
    }
    return status;
}

geodet_status pipeline_done(pipeline *run, geodet_status status) {
    if (status != GEODET_OK)
        (void)SPI_FAIL(&run->error, status, "%s", geodet_last_error());
    return keep_report(run, status);
}

spi_filter pipeline_identity(const pipeline *run) {
    const spi_modes *modes = &run->plan->problem.modes;
    return (spi_filter){.from = *modes, .to = *modes, .spacing = 1, .scale = 1, .order_factor = 1};
}

geodet_status pipeline_filter(pipeline *run, spi_filter job, filter_arrays arrays) {
    return keep_report(run, filter_run(run->plan->context, job, &arrays, &run->call, &run->error));
}

geodet_status pipeline_cross_spectra(pipeline *run, const geodet_array *a, const geodet_array *b,
                                     const geodet_array *spectra) {
    const spi_spectrum job = {.modes = run->plan->problem.modes};
    return keep_report(
        run, spectrum_run(run->plan->context, job, a, b, spectra, &run->call, &run->error));
}

geodet_status pipeline_copy(pipeline *run, const geodet_array *source,
                            const geodet_array *destination) {
    return pipeline_done(run, geodet_array_copy(source, destination, run->call.stream));
}

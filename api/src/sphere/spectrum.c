/* Power and cross spectra, as an operation. */
#include "spectrum.h"

#include "dispatch/run.h"
#include "modes.h"
#include "plan.h"
#include <math.h>

enum { COMPONENTS = 3, POLARISED_SPECTRA = 6 };

/* The last operand is `b`, or `a` if there is no other. */
static spi_spectrum job_on(const operation *op, void *const *data) {
    spi_spectrum job = *(const spi_spectrum *)op->arguments;
    job.a = data[FIRST_INPUT];
    job.b = data[op->count - 1];
    job.output = data[OUTPUT];
    return job;
}

static geodet_status run(const operation *op, const runner *on, void *const *data,
                         const spi_call *call) {
    const spi_spectrum job = job_on(op, data);
    return sphere_of(&on->engine)->spectrum(&job, call);
}

/* Only terms of one degree can cancel, so each degree's floor is |a| |b| / (2 l + 1). */
static long double norm_floor(const operation *op, void *const *data, int64_t item) {
    const spi_spectrum job = job_on(op, data);
    static const int firsts[] = {0, 1, 2, 0, 1, 0};
    static const int seconds[] = {0, 1, 2, 1, 2, 2};
    const int64_t sky = item / POLARISED_SPECTRA * COMPONENTS;
    const int64_t a = job.polarised ? sky + firsts[item % POLARISED_SPECTRA] : item;
    const int64_t b = job.polarised ? sky + seconds[item % POLARISED_SPECTRA] : item;
    long double sum = 0;
    for (int64_t l = 0; l <= job.modes.lmax; l++)
        sum += modes_degree_square(&job.modes, job.a, job.precision, a, l) *
               modes_degree_square(&job.modes, job.b, job.precision, b, l) /
               ((2 * l + 1) * (2 * l + 1));
    return sqrtl(sum);
}

static const operation_methods methods = {.run = run, .norm_floor = norm_floor, NULL};

geodet_status spectrum_run(geodet_context *context, spi_spectrum job, const geodet_array *a,
                           const geodet_array *b, const geodet_array *spectra,
                           const geodet_call *call, spi_error *error) {
    const shape batch = array_leading(spectra, 1);
    job.batch = shape_count(&batch);
    job.precision = dtype_real(a->dtype);
    job.output_precision = spectra->dtype;
    operation op = {.methods = &methods,
                    .arguments = &job,
                    .context = context,
                    .device = a->device,
                    .items = job.batch,
                    .kind = GEODET_OPERATION_SPECTRUM,
                    .extent = job.modes.lmax};
    SPI_TRY(operation_add(&op, "spectrum", spectra, error));
    SPI_TRY(operation_add(&op, "a", a, error));
    if (b)
        SPI_TRY(operation_add(&op, "b", b, error));
    SPI_TRY(sphere_choose(context, op.device, &op.runner.engine, error));
    return operation_run(&op, call, error);
}

static geodet_status execute(geodet_context *context, bool polarised, const geodet_array *a,
                             const geodet_array *b, const geodet_array *spectrum,
                             const geodet_spectrum_options *given, const geodet_call *call,
                             spi_error *error) {
    REQUIRE(context);
    spi_spectrum job = {.polarised = polarised};
    int64_t bytes = 0;
    SPI_TRY(array_check(spectrum, "spectrum", &bytes, error));
    SPI_TRY(modes_of_spectrum(spectrum, "spectrum", given, &job.modes, error));
    shape batch = array_leading(spectrum, 1);
    if (polarised && (batch.ndim == 0 || batch.length[batch.ndim - 1] != POLARISED_SPECTRA))
        return FAIL_ARGUMENT(error, "spectra has the wrong shape, expected [..., 6, lmax + 1]");
    if (polarised)
        batch.length[batch.ndim - 1] = COMPONENTS;
    const shape sets = modes_shape(&job.modes, batch);
    SPI_TRY(array_expect(a, "a", dtype_complex(spectrum->dtype), &sets, error));
    if (b)
        SPI_TRY(array_expect(b, "b", a->dtype, &sets, error));
    return spectrum_run(context, job, a, b, spectrum, call, error);
}

geodet_status geodet_spectrum(geodet_context *context, const geodet_array *a, const geodet_array *b,
                              const geodet_array *spectrum, const geodet_spectrum_options *options,
                              const geodet_call *call) {
    RETURN_PUBLISHED(execute, context, false, a, b, spectrum, options, call);
}

geodet_status geodet_polarised_spectra(geodet_context *context, const geodet_array *a,
                                       const geodet_array *b, const geodet_array *spectra,
                                       const geodet_spectrum_options *options,
                                       const geodet_call *call) {
    RETURN_PUBLISHED(execute, context, true, a, b, spectra, options, call);
}

/* Power and cross spectra, as an operation. */
#include "modes.h"
#include "operation.h"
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

static geodet_status add_input(operation *op, const char *name, const geodet_array *input,
                               const shape *sets, spi_error *error) {
    const geodet_dtype dtype = dtype_complex(op->operands[OUTPUT].array->dtype);
    SPI_TRY(operation_add(op, name, input, error));
    SPI_TRY(array_expect_dtype(input, name, dtype, error));
    return array_expect_shape(input, name, sets, error);
}

static geodet_status execute(geodet_context *context, bool polarised, const geodet_array *a,
                             const geodet_array *b, const geodet_array *spectrum,
                             const geodet_spectrum_options *given, const geodet_call *call,
                             spi_error *error) {
    REQUIRE(context);
    spi_spectrum job = {.polarised = polarised};
    operation op = {.methods = &methods,
                    .arguments = &job,
                    .context = context,
                    .kind = GEODET_OPERATION_SPECTRUM};
    SPI_TRY(operation_add(&op, "spectrum", spectrum, error));
    SPI_TRY(modes_of_spectrum(spectrum, "spectrum", given, &job.modes, error));
    op.extent = job.modes.lmax;
    job.precision = spectrum->dtype;

    shape batch = array_leading(spectrum, 1);
    op.items = job.batch = shape_count(&batch);
    if (polarised && (batch.ndim == 0 || batch.length[batch.ndim - 1] != POLARISED_SPECTRA))
        return FAIL_ARGUMENT(error, "spectra has the wrong shape, expected [..., 6, lmax + 1]");
    if (polarised)
        batch.length[batch.ndim - 1] = COMPONENTS;
    const shape sets = modes_shape(&job.modes, batch);
    SPI_TRY(add_input(&op, "a", a, &sets, error));
    if (b)
        SPI_TRY(add_input(&op, "b", b, &sets, error));
    op.device = a->device;
    SPI_TRY(sphere_choose(context, op.device, &op.runner.engine, error));
    return operation_run(&op, call, error);
}

geodet_status geodet_spectrum(geodet_context *context, const geodet_array *a, const geodet_array *b,
                              const geodet_array *spectrum, const geodet_spectrum_options *options,
                              const geodet_call *call) {
    spi_error error;
    return error_publish(__func__, execute(context, false, a, b, spectrum, options, call, &error),
                         &error);
}

geodet_status geodet_polarised_spectra(geodet_context *context, const geodet_array *a,
                                       const geodet_array *b, const geodet_array *spectra,
                                       const geodet_spectrum_options *options,
                                       const geodet_call *call) {
    spi_error error;
    return error_publish(__func__, execute(context, true, a, b, spectra, options, call, &error),
                         &error);
}

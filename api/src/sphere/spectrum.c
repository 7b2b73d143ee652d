/* Power and cross spectra, as an operation. */
#include "modes.h"
#include "operation.h"
#include "plan.h"
#include "sized.h"

#include <math.h>

static const geodet_spectrum_options default_options = {.mmax = -1};

void geodet_spectrum_options_init(geodet_spectrum_options *options, size_t size) {
    sized_init(options, size, &default_options, sizeof default_options);
}

/* The last operand is `b`, or `a` if there is no other. */
static spi_spectrum job_on(const operation *op, void *const *data) {
    return (spi_spectrum){.modes = *(const spi_modes *)op->arguments,
                          .batch = op->items,
                          .precision = op->operands[OUTPUT].array->dtype,
                          .a = data[FIRST_INPUT],
                          .b = data[op->count - 1],
                          .output = data[OUTPUT]};
}

static geodet_status run(const operation *op, const runner *on, void *const *data,
                         const spi_call *call) {
    const spi_spectrum job = job_on(op, data);
    return sphere_of(&on->engine)->spectrum(&job, call);
}

/* Only terms of one degree can cancel, so each degree's floor is |a| |b| / (2 l + 1). */
static long double norm_floor(const operation *op, void *const *data, int64_t item) {
    const spi_spectrum job = job_on(op, data);
    long double sum = 0;
    for (int64_t l = 0; l <= job.modes.lmax; l++)
        sum += modes_degree_square(&job.modes, job.a, job.precision, item, l) *
               modes_degree_square(&job.modes, job.b, job.precision, item, l) /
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

static geodet_status execute(geodet_context *context, const geodet_array *a, const geodet_array *b,
                             const geodet_array *spectrum, const geodet_spectrum_options *given,
                             const geodet_call *call, spi_error *error) {
    REQUIRE(context);
    geodet_spectrum_options options = default_options;
    SPI_TRY(sized_read(&options, sizeof options, given, "options", error));
    if (options.reserved != 0)
        return FAIL_ARGUMENT(error, "reserved is %d, expected 0", options.reserved);
    spi_modes modes;
    operation op = {.methods = &methods,
                    .arguments = &modes,
                    .context = context,
                    .kind = GEODET_OPERATION_SPECTRUM};
    SPI_TRY(operation_add(&op, "spectrum", spectrum, error));
    SPI_TRY(dtype_expect_precision(spectrum->dtype, "spectrum", error));
    if (spectrum->ndim == 0 || spectrum->shape[spectrum->ndim - 1] == 0)
        return FAIL_ARGUMENT(error, "spectrum has no degrees, expected shape [..., lmax + 1]");
    op.extent = spectrum->shape[spectrum->ndim - 1] - 1;
    SPI_TRY(modes_choose(op.extent, options.mmax, options.layout, &modes, error));

    const shape batch = array_leading(spectrum, 1);
    const shape sets = modes_shape(&modes, batch);
    SPI_TRY(add_input(&op, "a", a, &sets, error));
    if (b)
        SPI_TRY(add_input(&op, "b", b, &sets, error));
    op.items = shape_count(&batch);
    op.device = a->device;
    SPI_TRY(context_choose(context, op.device, &op.runner.engine, error));
    SPI_TRY(sphere_expect(&op.runner.engine, error));
    return operation_run(&op, call, error);
}

geodet_status geodet_spectrum(geodet_context *context, const geodet_array *a, const geodet_array *b,
                              const geodet_array *spectrum, const geodet_spectrum_options *options,
                              const geodet_call *call) {
    spi_error error;
    return error_publish(__func__, execute(context, a, b, spectrum, options, call, &error), &error);
}

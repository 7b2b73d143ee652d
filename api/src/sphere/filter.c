#include "filter.h"

#include "dispatch/run.h"
#include "modes.h"
#include "plan.h"
#include "runtime/sized.h"

#include <math.h>

static const geodet_filter_options default_options = {.scale = 1};

void geodet_filter_options_init(geodet_filter_options *options, size_t size) {
    sized_init(options, size, &default_options, sizeof default_options);
}

/* The job's own pointers say only which operands there are. */
static geodet_status run(const operation *op, const runner *on, void *const *data,
                         const spi_call *call) {
    spi_filter job = *(const spi_filter *)op->arguments;
    job.output = data[OUTPUT];
    job.input = data[FIRST_INPUT];
    job.factors = job.factors ? data[FIRST_INPUT + 1] : NULL;
    job.addend = job.addend ? data[op->count - 1] : NULL;
    return sphere_of(&on->engine)->filter(&job, call);
}

static const operation_methods methods = {.run = run};

geodet_status filter_run(geodet_context *context, spi_filter job, const filter_arrays *arrays,
                         const geodet_call *call, spi_error *error) {
    operation op = {.methods = &methods,
                    .arguments = &job,
                    .context = context,
                    .device = arrays->input->device,
                    .items = 1,
                    .kind = GEODET_OPERATION_FILTER};
    SPI_TRY(operation_add(&op, "result", arrays->output, error));
    SPI_TRY(operation_add(&op, "coefficients", arrays->input, error));
    job.precision = dtype_real(arrays->output->dtype);
    job.batch =
        op.operands[OUTPUT].bytes / geodet_dtype_bytes(arrays->output->dtype) / job.to.count;
    if (arrays->factors) {
        SPI_TRY(operation_add(&op, "factors", arrays->factors, error));
        const shape rows = array_leading(arrays->factors, 1);
        job.factors = arrays->factors;
        job.factor_rows = shape_count(&rows);
    }
    if (arrays->addend)
        SPI_TRY(operation_add(&op, "addend", arrays->addend, error));
    job.addend = arrays->addend;
    SPI_TRY(sphere_choose(context, op.device, &op.runner.engine, error));
    return operation_run(&op, call, error);
}

static geodet_status check_factors(const geodet_array *factors, geodet_dtype precision,
                                   const shape *batch, int64_t lmax, spi_error *error) {
    int64_t bytes = 0;
    SPI_TRY(array_check(factors, "factors", &bytes, error));
    SPI_TRY(array_expect_dtype(factors, "factors", precision, error));
    shape expected = {0};
    for (int64_t axis = 0; axis < batch->ndim; axis++)
        if (batch->ndim - axis < factors->ndim)
            expected = shape_with(expected, batch->length[axis]);
    expected = shape_with(expected, lmax + 1);
    return array_expect_shape(factors, "factors", &expected, error);
}

static geodet_status execute(geodet_context *context, filter_arrays arrays,
                             const geodet_modes *from, const geodet_modes *to,
                             const geodet_filter_options *given, const geodet_call *call,
                             spi_error *error) {
    REQUIRE(context);
    REQUIRE(from);
    geodet_filter_options options = default_options;
    SPI_TRY(sized_read(&options, sizeof options, given, "options", error));
    if (options.reserved != 0)
        return FAIL_ARGUMENT(error, "reserved is %d, expected 0", options.reserved);
    if (options.root_power < -2 || options.root_power > 2)
        return FAIL_ARGUMENT(error, "root_power is %d, expected -2 to 2", options.root_power);
    spi_filter job = {
        .spacing = 1, .scale = options.scale, .root_power = options.root_power, .order_factor = 1};
    SPI_TRY(modes_read(from, &job.from, error));
    SPI_TRY(modes_read(to ? to : from, &job.to, error));
    int64_t bytes = 0;
    shape batch;
    SPI_TRY(array_check(arrays.input, "coefficients", &bytes, error));
    SPI_TRY(array_check(arrays.output, "result", &bytes, error));
    SPI_TRY(modes_batch(&job.from, arrays.input, "coefficients", &batch, error));
    const shape sets = modes_shape(&job.to, batch);
    SPI_TRY(array_expect_dtype(arrays.output, "result", arrays.input->dtype, error));
    SPI_TRY(array_expect_shape(arrays.output, "result", &sets, error));
    arrays.factors = options.factors;
    if (arrays.factors)
        SPI_TRY(check_factors(arrays.factors, dtype_real(arrays.input->dtype), &batch, job.to.lmax,
                              error));
    return filter_run(context, job, &arrays, call, error);
}

geodet_status geodet_filter(geodet_context *context, const geodet_array *coefficients,
                            const geodet_modes *from, const geodet_array *result,
                            const geodet_modes *to, const geodet_filter_options *options,
                            const geodet_call *call) {
    const filter_arrays arrays = {.input = coefficients, .output = result};
    RETURN_PUBLISHED(execute, context, arrays, from, to, options, call);
}

static geodet_status fill_beam(double fwhm, int32_t spin, const geodet_array *factors,
                               spi_error *error) {
    if (!(fwhm >= 0 && isfinite(fwhm)))
        return FAIL_ARGUMENT(error, "fwhm is %g, expected a finite angle of 0 or more", fwhm);
    int64_t bytes = 0;
    SPI_TRY(array_check(factors, "factors", &bytes, error));
    SPI_TRY(dtype_expect_precision(factors->dtype, "factors", error));
    if (factors->ndim != 1 || factors->device != GEODET_HOST)
        return FAIL_ARGUMENT(error, "factors is not as expected: on the host, of shape [lmax + 1]");
    const double variance = fwhm * fwhm / (8 * M_LN2);
    for (int64_t l = 0; l < factors->shape[0]; l++) {
        const double factor =
            exp(((double)spin * spin - (double)l * (double)(l + 1)) * variance / 2);
        set_real(factors->data, factors->dtype, l, factor);
    }
    return GEODET_OK;
}

geodet_status geodet_gaussian_beam(double fwhm, int32_t spin, const geodet_array *factors) {
    RETURN_PUBLISHED(fill_beam, fwhm, spin, factors);
}

/* Random coefficients, as an operation. The core factors the covariance. */
#include "dispatch/run.h"
#include "modes.h"
#include "plan.h"
#include "runtime/call.h"

#include <float.h>
#include <math.h>

enum { COMPONENTS = 3, POLARISED_SPECTRA = 6 };

static geodet_status run(const operation *op, const runner *on, void *const *data,
                         const spi_call *call) {
    spi_random job = *(const spi_random *)op->arguments;
    job.output = data[OUTPUT];
    job.matrices = data[FIRST_INPUT];
    return sphere_of(&on->engine)->random(&job, call);
}

/* A set of one coefficient can be as small as its cosine, so the floor is the matrices' norm. */
static long double norm_floor(const operation *op, void *const *data, int64_t item) {
    (void)item;
    const double *matrices = data[FIRST_INPUT];
    long double sum = 0;
    for (int64_t i = 0; i < op->operands[FIRST_INPUT].bytes / (int64_t)sizeof(double); i++)
        sum += (long double)matrices[i] * matrices[i];
    return sqrtl(sum);
}

static const operation_methods methods = {.run = run, .norm_floor = norm_floor};

/* Cholesky's, for a covariance that may be singular, and that rounding may have pushed past it. */
static bool factor_degree(const geodet_array *spectra, int64_t l, int size, double *lower) {
    static const int rows[COMPONENTS][COMPONENTS] = {{0}, {3, 1}, {5, 4, 2}};
    const int64_t degrees = spectra->shape[spectra->ndim - 1];
    const double slack = sqrt(spectra->dtype == GEODET_FLOAT32 ? FLT_EPSILON : DBL_EPSILON);
    double deviations[COMPONENTS];
    for (int i = 0; i < size; i++) {
        deviations[i] = sqrt(real_at(spectra->data, spectra->dtype, i * degrees + l));
        for (int j = 0; j < size; j++)
            lower[i * size + j] = 0;
        for (int j = 0; j <= i; j++) {
            double rest = real_at(spectra->data, spectra->dtype, rows[i][j] * degrees + l);
            for (int k = 0; k < j; k++)
                rest -= lower[i * size + k] * lower[j * size + k];
            const double scale = deviations[i] * deviations[j];
            const double pivot = lower[j * size + j];
            if (!isfinite(rest + scale) ||
                (j == i ? rest < -slack * scale : pivot == 0 && fabs(rest) > sqrt(slack) * scale))
                return false;
            if (j == i)
                lower[i * size + j] = rest > slack * slack * scale ? sqrt(rest) : 0;
            else
                lower[i * size + j] = pivot > 0 ? rest / pivot : 0;
        }
    }
    return true;
}

enum { HOST_SPECTRA, HOST_MATRICES, MATRICES, SCRATCH_ARRAYS };

static geodet_status factor(const geodet_array *spectra, const spi_random *job, int32_t device,
                            void *stream, geodet_array *scratch, spi_error *error) {
    const int64_t area = (int64_t)job->components * job->components;
    scratch[HOST_SPECTRA] = *spectra;
    scratch[HOST_SPECTRA].device = GEODET_HOST;
    scratch[HOST_MATRICES] =
        (geodet_array){NULL, GEODET_FLOAT64, GEODET_HOST, 2, {job->modes.lmax + 1, area}};
    scratch[MATRICES] = scratch[HOST_MATRICES];
    scratch[MATRICES].device = device;
    scratch[HOST_SPECTRA].data = NULL;
    const place host = place_host(error);
    place home;
    SPI_TRY(place_open(device, stream, &home, error));
    SPI_TRY(place_refuse_capture(&home, "reading spectra"));
    int64_t bytes[SCRATCH_ARRAYS];
    for (int i = 0; i < SCRATCH_ARRAYS; i++) {
        SPI_TRY(array_measure(&scratch[i], "spectra", &bytes[i], error));
        SPI_TRY(
            place_allocate(i == MATRICES ? &home : &host, bytes[i], "spectra", &scratch[i].data));
    }
    const place *source = spectra->device == GEODET_HOST ? &host : &home;
    SPI_TRY(place_check_pointer(source, spectra->data, "spectra"));
    SPI_TRY(
        place_copy(&host, scratch[HOST_SPECTRA].data, source, spectra->data, bytes[HOST_SPECTRA]));
    double *matrices = scratch[HOST_MATRICES].data;
    for (int64_t l = 0; l <= job->modes.lmax; l++)
        if (!factor_degree(&scratch[HOST_SPECTRA], l, job->components, matrices + l * area))
            return FAIL_ARGUMENT(error, "at l = %" PRId64 ", spectra is %s", l,
                                 area == 1 ? "negative or not finite"
                                           : "not finite, or no covariance of T, E and B");
    return place_copy(&home, scratch[MATRICES].data, &host, matrices, bytes[MATRICES]);
}

static geodet_status execute(geodet_context *context, const geodet_array *spectra, uint64_t seed,
                             const geodet_array *coefficients,
                             const geodet_spectrum_options *options, const geodet_call *given_call,
                             geodet_array *scratch, spi_error *error) {
    REQUIRE(context);
    spi_random job = {.seed = seed};
    operation op = {.methods = &methods,
                    .arguments = &job,
                    .context = context,
                    .kind = GEODET_OPERATION_RANDOM_COEFFICIENTS};
    int64_t bytes = 0;
    SPI_TRY(array_check(spectra, "spectra", &bytes, error));
    SPI_TRY(modes_of_spectrum(spectra, "spectra", options, &job.modes, error));
    if (spectra->ndim > 1)
        SPI_TRY(array_expect_shape(spectra, "spectra",
                                   &(shape){2, {POLARISED_SPECTRA, job.modes.lmax + 1}}, error));
    job.components = spectra->ndim > 1 ? COMPONENTS : 1;
    shape batch;
    SPI_TRY(operation_add(&op, "coefficients", coefficients, error));
    SPI_TRY(modes_batch(&job.modes, coefficients, "coefficients", &batch, error));
    if (job.components > 1 && (batch.ndim == 0 || batch.length[batch.ndim - 1] != COMPONENTS))
        return FAIL_ARGUMENT(error,
                             "with six spectra, the last axis of the batch must be T, E and B");
    op.device = coefficients->device;
    if (spectra->device != GEODET_HOST && spectra->device != op.device)
        return FAIL_ARGUMENT(error, "spectra is on %s, expected the host or %s",
                             device_name(spectra->device).text, device_name(op.device).text);
    op.extent = job.modes.lmax;
    job.batch = shape_count(&batch);
    op.items = job.batch / job.components;
    job.precision = dtype_real(coefficients->dtype);
    SPI_TRY(sphere_choose(context, op.device, &op.runner.engine, error));
    geodet_call call;
    SPI_TRY(call_read(given_call, &call, error));
    SPI_TRY(factor(spectra, &job, op.device, call.stream, scratch, error));
    SPI_TRY(operation_add(&op, "spectra", &scratch[MATRICES], error));
    return operation_run(&op, given_call, error);
}

geodet_status geodet_random_coefficients(geodet_context *context, const geodet_array *spectra,
                                         uint64_t seed, const geodet_array *coefficients,
                                         const geodet_spectrum_options *options,
                                         const geodet_call *call) {
    spi_error error;
    geodet_array scratch[SCRATCH_ARRAYS] = {{0}};
    const geodet_status status =
        execute(context, spectra, seed, coefficients, options, call, scratch, &error);
    for (int i = 0; i < SCRATCH_ARRAYS; i++)
        geodet_array_free(&scratch[i]);
    return error_publish(__func__, status, &error);
}

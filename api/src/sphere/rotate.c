/* Rotating coefficients. */
#include "dispatch/run.h"
#include "evaluator.h"
#include "modes.h"
#include "runtime/sized.h"

#include <math.h>

enum { MORE_ANGLES = FIRST_INPUT + 1 };

static const geodet_rotation no_rotation = {0};

void geodet_rotation_init(geodet_rotation *rotation, size_t size) {
    sized_init(rotation, size, &no_rotation, sizeof no_rotation);
}

static geodet_status measure_workspace(const operation *op, runner *on, spi_error *error) {
    (void)error;
    const spi_rotation *job = op->arguments;
    on->workspace_bytes =
        sphere_of(&on->engine)->rotate_workspace_bytes(job->modes.lmax, job->batch);
    return GEODET_OK;
}

static geodet_status run(const operation *op, const runner *on, void *const *data,
                         const spi_call *call) {
    spi_rotation job = *(const spi_rotation *)op->arguments;
    job.output = data[OUTPUT];
    job.input = data[FIRST_INPUT];
    job.more_angles = op->count > MORE_ANGLES ? data[MORE_ANGLES] : NULL;
    return sphere_of(&on->engine)->rotate(&job, call);
}

/* A rotation keeps the norm, and each derivative can multiply a harmonic by its degree. */
static long double norm_floor(const operation *op, void *const *data, int64_t item) {
    const spi_rotation *job = op->arguments;
    const int power = 2 * (job->derivatives[0] + job->derivatives[1] + job->derivatives[2]);
    long double square = 0;
    for (int64_t l = 0; l <= job->modes.lmax; l++)
        square += powl(l, power) *
                  modes_degree_square(&job->modes, data[FIRST_INPUT], job->precision, item, l);
    return sqrtl(square);
}

static const operation_methods methods = {run, measure_workspace, norm_floor, NULL};

static geodet_status read_rotation(const geodet_rotation *rotation, spi_rotation *job,
                                   spi_error *error) {
    static const char *const names[] = {"psi", "theta", "phi"};
    for (int i = 0; i < 3; i++) {
        job->angles[i] = rotation->angles[i];
        job->derivatives[i] = rotation->derivatives[i];
        if (!isfinite(job->angles[i]))
            return FAIL_ARGUMENT(error, "%s is %g, expected a finite angle", names[i],
                                 job->angles[i]);
        if ((uint32_t)job->derivatives[i] > MOST_DERIVATIVES)
            return FAIL_ARGUMENT(error, "there are %d derivatives by %s, expected 0 to %d",
                                 job->derivatives[i], names[i], MOST_DERIVATIVES);
    }
    if (rotation->phase != GEODET_PHASE_CONDON_SHORTLEY && rotation->phase != GEODET_PHASE_NONE)
        return FAIL_ARGUMENT(error, "phase is %d, expected a geodet_phase", (int)rotation->phase);
    job->plain_phase = rotation->phase == GEODET_PHASE_NONE;
    return GEODET_OK;
}

static geodet_status execute(bool gradient, geodet_context *context, const geodet_array *input,
                             const geodet_modes *modes, const geodet_rotation *given,
                             const geodet_array *output, const geodet_call *call,
                             spi_error *error) {
    REQUIRE(context);
    REQUIRE(modes);
    geodet_rotation rotation = no_rotation;
    SPI_TRY(sized_read(&rotation, sizeof rotation, given, "rotation", error));
    spi_rotation job = {.gradient = gradient};
    SPI_TRY(read_rotation(&rotation, &job, error));
    SPI_TRY(modes_read(modes, &job.modes, error));
    if (job.modes.mmax != job.modes.lmax)
        return FAIL_ARGUMENT(error,
                             "mmax is %" PRId64 ", expected lmax, which is %" PRId64
                             ": a rotation fills every order, so pad the sets with a filter first",
                             job.modes.mmax, job.modes.lmax);
    operation op = {.methods = &methods,
                    .arguments = &job,
                    .context = context,
                    .kind = GEODET_OPERATION_SYNTHESIS,
                    .extent = job.modes.lmax};
    SPI_TRY(operation_add(&op, "result", output, error));
    SPI_TRY(operation_add(&op, "coefficients", input, error));
    shape batch;
    SPI_TRY(modes_batch(&job.modes, input, "coefficients", &batch, error));
    const shape sets = modes_shape(&job.modes, batch);
    SPI_TRY(array_expect(output, "result", input->dtype, &sets, error));
    if (rotation.more_angles) {
        SPI_TRY(operation_add(&op, "more_angles", rotation.more_angles, error));
        job.angle_dtype = rotation.more_angles->dtype;
        SPI_TRY(dtype_expect_precision(job.angle_dtype, "more_angles", error));
        SPI_TRY(array_expect_shape(rotation.more_angles, "more_angles", &(shape){1, {3}}, error));
    }
    job.precision = dtype_real(input->dtype);
    op.items = job.batch = shape_count(&batch);
    op.device = input->device;
    SPI_TRY(sphere_choose(context, op.device, &op.runner.engine, error));
    SPI_TRY(measure_workspace(&op, &op.runner, error));
    return operation_run(&op, call, error);
}

geodet_status geodet_rotate(geodet_context *context, const geodet_array *coefficients,
                            const geodet_modes *modes, const geodet_rotation *rotation,
                            const geodet_array *result, const geodet_call *call) {
    RETURN_PUBLISHED(execute, false, context, coefficients, modes, rotation, result, call);
}

geodet_status geodet_rotate_gradient(geodet_context *context, const geodet_array *result_gradient,
                                     const geodet_modes *modes, const geodet_rotation *rotation,
                                     const geodet_array *coefficient_gradient,
                                     const geodet_call *call) {
    RETURN_PUBLISHED(execute, true, context, result_gradient, modes, rotation, coefficient_gradient,
                     call);
}

static geodet_status size_workspace(geodet_context *context, int32_t device, int64_t lmax,
                                    int64_t batch, int64_t *bytes, spi_error *error) {
    REQUIRE(context);
    REQUIRE(bytes);
    spi_modes modes;
    SPI_TRY(modes_choose(lmax, lmax, GEODET_LAYOUT_PACKED, &modes, error));
    if (batch < 0 || (double)batch * (double)modes.count > 0x1p56)
        return FAIL_ARGUMENT(error, "batch is %" PRId64 ", expected 0 or more sets that can exist",
                             batch);
    engine on;
    SPI_TRY(sphere_choose(context, device, &on, error));
    *bytes = on.device == device
                 ? workspace_with_slack(sphere_of(&on)->rotate_workspace_bytes(lmax, batch))
                 : 0;
    return GEODET_OK;
}

geodet_status geodet_rotate_workspace_bytes(geodet_context *context, int32_t device, int64_t lmax,
                                            int64_t batch, int64_t *bytes) {
    RETURN_PUBLISHED(size_workspace, context, device, lmax, batch, bytes);
}

/* Bilinear interpolation and its adjoint, as operations. The adjoint lists each direction's four
 * terms, and the segments family adds them up by pixel, in an order that is the same in every run.
 */
#include "dispatch/run.h"
#include "rings.h"

enum { ROUND_BYTES = 512 << 20, MOST_ADJOINT_DIRECTIONS = (1 << 29) - 1 };
enum { ANGLES = FIRST_INPUT + 1, RINGS };

typedef struct interpolation {
    spi_interpolation job;
    const geodet_grid *grid;
    bool adjoint;
} interpolation;

/* The adjoint's workspace starts with the groups. */
typedef struct rounds {
    int64_t maps; /* in each */
    int64_t terms;
    int64_t sums;
    int64_t rest;
} rounds;

static rounds plan_rounds(const spi_interpolation *job) {
    const int64_t term_bytes = 4 * job->count * geodet_dtype_bytes(job->precision);
    const int64_t sum_bytes = (job->pixels + 2) * geodet_dtype_bytes(job->precision);
    const int64_t fitting = ROUND_BYTES / (term_bytes + sum_bytes);
    rounds made = {.maps = fitting < 1            ? 1
                           : fitting < job->batch ? fitting
                                                  : job->batch,
                   .terms = workspace_part(4 * job->count * (int64_t)sizeof(int32_t))};
    made.sums = made.terms + workspace_part(made.maps * term_bytes);
    made.rest = made.sums + workspace_part(made.maps * sum_bytes);
    return made;
}

static spi_segments summing(const spi_interpolation *job, int64_t maps) {
    return (spi_segments){.groups = job->groups,
                          .rows = 4 * job->count,
                          .columns = maps,
                          .segments = job->pixels + 2,
                          .group_dtype = GEODET_INT32,
                          .dtype = job->precision,
                          .reduction = GEODET_REDUCTION_SUM,
                          .allow_missing = true,
                          .input = job->terms,
                          .argument_dtype = GEODET_INT32,
                          .output = job->sums};
}

static int64_t workspace_bytes(const interpolation *given, const engine *on) {
    const spi_interpolation *job = &given->job;
    if (job->batch == 0 || !given->adjoint)
        return workspace_part(2 * job->batch * geodet_dtype_bytes(job->precision));
    const rounds plan = plan_rounds(job);
    const spi_segments full = summing(job, plan.maps);
    const spi_segments last = summing(job, (job->batch - 1) % plan.maps + 1);
    const int64_t full_bytes = segments_of(on)->workspace_bytes(&full, SPI_SEGMENT_REDUCE);
    const int64_t last_bytes = segments_of(on)->workspace_bytes(&last, SPI_SEGMENT_REDUCE);
    return plan.rest + (full_bytes > last_bytes ? full_bytes : last_bytes);
}

static geodet_status run_adjoint(spi_interpolation job, const engine *on, const spi_call *call) {
    const rounds plan = plan_rounds(&job);
    const int64_t bytes = geodet_dtype_bytes(job.precision);
    char *workspace = call->workspace;
    job.groups = call->workspace;
    job.terms = workspace + plan.terms;
    job.sums = workspace + plan.sums;
    spi_call step = *call;
    step.workspace = workspace + plan.rest;
    step.progress = NULL;
    for (int64_t left = job.batch; left > 0; left -= job.batch) {
        job.batch = left < plan.maps ? left : plan.maps;
        const spi_segments sum = summing(&job, job.batch);
        if (job.count > 0)
            SPI_TRY(pixels_of(on)->list_terms(&job, &step));
        SPI_TRY(segments_of(on)->reduce(&sum, &step));
        SPI_TRY(pixels_of(on)->place_sums(&job, &step));
        if (job.count > 0)
            job.input = (const char *)job.input + job.batch * job.count * bytes;
        job.output = (char *)job.output + job.batch * job.pixels * bytes;
    }
    return GEODET_OK;
}

static geodet_status run(const operation *op, const runner *on, void *const *data,
                         const spi_call *call) {
    const interpolation *given = op->arguments;
    spi_interpolation job = given->job;
    job.rings = grid_as_latlon(given->grid, data[RINGS]);
    job.angles = data[ANGLES];
    job.input = data[FIRST_INPUT];
    job.output = data[OUTPUT];
    return given->adjoint ? run_adjoint(job, &on->engine, call)
                          : pixels_of(&on->engine)->interpolate(&job, call);
}

static geodet_status size_workspace(const operation *op, runner *on, spi_error *error) {
    (void)error;
    on->workspace_bytes = workspace_bytes(op->arguments, &on->engine);
    return GEODET_OK;
}

static geodet_status choose_engine(geodet_context *context, int32_t device,
                                   const interpolation *given, engine *on, spi_error *error) {
    SPI_TRY(pixels_choose(context, device, on, error));
    if (!given->adjoint)
        return GEODET_OK;
    if (given->job.count > MOST_ADJOINT_DIRECTIONS || given->job.pixels > INT32_MAX - 2)
        return SPI_FAIL(error, GEODET_ERROR_UNSUPPORTED,
                        "there are %" PRId64 " directions and %" PRId64
                        " pixels; the adjoint takes fewer than 2^29 and 2^31 - 2",
                        given->job.count, given->job.pixels);
    return engine_expect_family(on, segments_of(on), "segments", error);
}

static geodet_status read_shapes(const geodet_array *maps, const geodet_array *angles,
                                 const geodet_array *values, spi_interpolation *job,
                                 spi_error *error) {
    SPI_TRY(dtype_expect_precision(maps->dtype, "maps", error));
    SPI_TRY(dtype_expect_precision(angles->dtype, "angles", error));
    SPI_TRY(array_expect_dtype(values, "values", maps->dtype, error));
    const shape batch = array_leading(maps, 1);
    const shape whole = shape_with(batch, job->pixels);
    SPI_TRY(array_expect_shape(maps, "maps", &whole, error));
    const shape each = array_leading(angles, 1);
    job->batch = shape_count(&batch);
    job->count = shape_count(&each);
    const shape pairs = {2, {job->count, 2}};
    SPI_TRY(array_expect_shape(angles, "angles", &pairs, error));
    const shape sampled = shape_with(batch, job->count);
    job->precision = maps->dtype;
    job->angle_precision = angles->dtype;
    return array_expect_shape(values, "values", &sampled, error);
}

static geodet_status execute(geodet_context *context, const geodet_grid *grid, bool adjoint,
                             geodet_derivative derivative, const geodet_array *maps,
                             const geodet_array *angles, const geodet_array *values,
                             const geodet_call *call, spi_error *error) {
    static const operation_methods methods = {.run = run, .prepare_reference = size_workspace};
    REQUIRE(context);
    REQUIRE(grid);
    if ((unsigned)derivative > GEODET_DERIVATIVE_BOTH)
        return FAIL_ARGUMENT(error, "derivative is %d, expected a geodet_derivative",
                             (int)derivative);
    interpolation given = {{.healpix = {grid->nside, grid->order},
                            .pixels = geodet_grid_pixels(grid),
                            .by_colatitude = derivative & GEODET_DERIVATIVE_COLATITUDE,
                            .by_longitude = derivative & GEODET_DERIVATIVE_LONGITUDE},
                           grid,
                           adjoint};
    operation op = {.methods = &methods,
                    .arguments = &given,
                    .context = context,
                    .items = 1,
                    .kind = GEODET_OPERATION_PIXELS};
    SPI_TRY(operation_add(&op, adjoint ? "maps" : "values", adjoint ? maps : values, error));
    SPI_TRY(operation_add(&op, adjoint ? "values" : "maps", adjoint ? values : maps, error));
    SPI_TRY(operation_add(&op, "angles", angles, error));
    SPI_TRY(read_shapes(maps, angles, values, &given.job, error));
    op.device = maps->device;
    SPI_TRY(choose_engine(context, op.device, &given, &op.runner.engine, error));
    SPI_TRY(size_workspace(&op, &op.runner, error));
    if (op.operands[OUTPUT].bytes > 0)
        SPI_TRY(rings_add_operand(&op, grid, call, error));
    return operation_run(&op, call, error);
}

geodet_status geodet_interpolate(geodet_context *context, const geodet_grid *grid,
                                 geodet_derivative derivative, const geodet_array *maps,
                                 const geodet_array *angles, const geodet_array *values,
                                 const geodet_call *call) {
    RETURN_PUBLISHED(execute, context, grid, false, derivative, maps, angles, values, call);
}

geodet_status geodet_interpolate_adjoint(geodet_context *context, const geodet_grid *grid,
                                         geodet_derivative derivative, const geodet_array *values,
                                         const geodet_array *angles, const geodet_array *maps,
                                         const geodet_call *call) {
    RETURN_PUBLISHED(execute, context, grid, true, derivative, maps, angles, values, call);
}

static geodet_status size_call(geodet_context *context, int32_t device, const geodet_grid *grid,
                               bool adjoint, geodet_dtype precision, int64_t batch, int64_t count,
                               int64_t *bytes, spi_error *error) {
    REQUIRE(context);
    REQUIRE(grid);
    REQUIRE(bytes);
    SPI_TRY(dtype_expect_precision(precision, "precision", error));
    const interpolation given = {{.pixels = geodet_grid_pixels(grid),
                                  .batch = batch,
                                  .count = count,
                                  .precision = precision},
                                 grid,
                                 adjoint};
    const geodet_array maps = {NULL, precision, device, 3, {batch, given.job.pixels, 4}};
    const geodet_array values = {NULL, precision, device, 2, {batch, count}};
    int64_t ignored = 0;
    SPI_TRY(array_measure(&maps, "the maps", &ignored, error));
    SPI_TRY(array_measure(&values, "the values", &ignored, error));
    engine on;
    SPI_TRY(choose_engine(context, device, &given, &on, error));
    *bytes = on.device == device ? workspace_with_slack(workspace_bytes(&given, &on)) : 0;
    return GEODET_OK;
}

geodet_status geodet_interpolate_workspace_bytes(geodet_context *context, int32_t device,
                                                 const geodet_grid *grid, geodet_dtype precision,
                                                 int64_t batch, int64_t count, int64_t *bytes) {
    RETURN_PUBLISHED(size_call, context, device, grid, false, precision, batch, count, bytes);
}

geodet_status geodet_interpolate_adjoint_workspace_bytes(geodet_context *context, int32_t device,
                                                         const geodet_grid *grid,
                                                         geodet_dtype precision, int64_t batch,
                                                         int64_t count, int64_t *bytes) {
    RETURN_PUBLISHED(size_call, context, device, grid, true, precision, batch, count, bytes);
}

/* Changes of order and of resolution, as operations. */
#include "dispatch/run.h"
#include "sphere/grid.h"
#include "sphere/unseen.h"

static int64_t finer_nside(const spi_pixel_move *job) {
    return job->from.nside > job->to.nside ? job->from.nside : job->to.nside;
}

/* The maps between the steps take turns in two parts: for half of the finer nside, and a quarter.
 */
static int64_t part_bytes(const spi_pixel_move *job, int part) {
    const int64_t nside = finer_nside(job) >> (part + 1);
    const bool used = nside > job->from.nside || nside > job->to.nside;
    return used ? workspace_part(job->batch * 12 * nside * nside * job->element_bytes) : 0;
}

static geodet_status run(const operation *op, const runner *on, void *const *data,
                         const spi_call *call) {
    const spi_pixel_move *job = op->arguments;
    spi_pixel_move step = *job;
    step.input = data[FIRST_INPUT];
    step.output = data[OUTPUT];
    if (job->from.nside == job->to.nside)
        return pixels_of(&on->engine)->reorder(&step, call);
    for (; step.from.nside != job->to.nside; step.from = step.to, step.input = step.output) {
        const int64_t nside =
            job->to.nside > step.from.nside ? 2 * step.from.nside : step.from.nside / 2;
        const bool last = nside == job->to.nside;
        const bool first_part = __builtin_ctzll((uint64_t)(finer_nside(job) / nside)) % 2;
        step.to = last ? job->to : (spi_healpix){nside, GEODET_ORDER_XY_S_E};
        step.output =
            last ? data[OUTPUT] : (char *)call->workspace + (first_part ? 0 : part_bytes(job, 0));
        SPI_TRY(pixels_of(&on->engine)->resize(&step, call));
    }
    return GEODET_OK;
}

static geodet_status size_workspace(const operation *op, runner *on, spi_error *error) {
    (void)error;
    on->workspace_bytes = part_bytes(op->arguments, 0) + part_bytes(op->arguments, 1);
    return GEODET_OK;
}

static const operation_methods methods = {.run = run, .prepare_reference = size_workspace};

static geodet_status read_grids(const geodet_grid *from, const geodet_grid *to, bool resizes,
                                spi_pixel_move *job, spi_error *error) {
    SPI_TRY(grid_read_healpix(from, "from", &job->from, error));
    SPI_TRY(grid_read_healpix(to, "to", &job->to, error));
    const bool powers = !(from->nside & (from->nside - 1)) && !(to->nside & (to->nside - 1));
    if (from->nside == to->nside || (resizes && powers))
        return GEODET_OK;
    return FAIL_ARGUMENT(error, "the grids have nside %" PRId64 " and %" PRId64 ", expected %s",
                         from->nside, to->nside, resizes ? "powers of two" : "the same");
}

static geodet_status move(geodet_context *context, spi_pixel_move job, int64_t axis,
                          const geodet_array *map, const geodet_array *result,
                          const geodet_call *call, spi_error *error) {
    REQUIRE(context);
    operation op = {.methods = &methods,
                    .arguments = &job,
                    .context = context,
                    .items = 1,
                    .kind = GEODET_OPERATION_PIXELS};
    SPI_TRY(operation_add(&op, "result", result, error));
    SPI_TRY(operation_add(&op, "map", map, error));
    if (job.factor != 0)
        SPI_TRY(dtype_expect_precision(map->dtype, "map", error));
    if (axis < -map->ndim || axis >= map->ndim)
        return FAIL_ARGUMENT(error, "map has %" PRId64 " axes, so it has no axis %" PRId64,
                             map->ndim, axis);
    axis += axis < 0 ? map->ndim : 0;
    shape expected = array_leading(map, 0);
    expected.length[axis] = 12 * job.from.nside * job.from.nside;
    SPI_TRY(array_expect_shape(map, "map", &expected, error));
    expected.length[axis] = 12 * job.to.nside * job.to.nside;
    SPI_TRY(array_expect_dtype(result, "result", map->dtype, error));
    SPI_TRY(array_expect_shape(result, "result", &expected, error));
    const shape batch = array_leading(map, map->ndim - axis);
    job.batch = op.operands[OUTPUT].bytes > 0 ? shape_count(&batch) : 0;
    job.element_bytes =
        job.batch > 0 ? op.operands[OUTPUT].bytes / job.batch / expected.length[axis] : 0;
    op.device = map->device;
    SPI_TRY(pixels_choose(context, op.device, &op.runner.engine, error));
    SPI_TRY(size_workspace(&op, &op.runner, error));
    return operation_run(&op, call, error);
}

geodet_status geodet_reorder(geodet_context *context, const geodet_grid *from,
                             const geodet_grid *to, int32_t axis, const geodet_array *map,
                             const geodet_array *result, const geodet_call *call) {
    spi_error error;
    spi_pixel_move job = {0};
    geodet_status status = read_grids(from, to, false, &job, &error);
    if (status == GEODET_OK)
        status = move(context, job, axis, map, result, call, &error);
    return error_publish(__func__, status, &error);
}

static geodet_status resize(geodet_context *context, const geodet_grid *from, const geodet_grid *to,
                            geodet_reduction reduction, const geodet_array *map,
                            const geodet_array *result, const geodet_call *call, spi_error *error) {
    if (reduction != GEODET_REDUCTION_MEAN && reduction != GEODET_REDUCTION_SUM)
        return FAIL_ARGUMENT(error, "reduction is %d, expected a sum or a mean", (int)reduction);
    spi_pixel_move job = {0};
    SPI_TRY(read_grids(from, to, true, &job, error));
    job.factor = (reduction == GEODET_REDUCTION_MEAN) == (to->nside < from->nside) ? 0.25 : 1;
    SPI_TRY(move(context, job, -1, map, result, call, error));
    /* A mean that copies its pixels keeps UNSEEN as it is. */
    const bool copies =
        to->nside == from->nside || (to->nside > from->nside && reduction == GEODET_REDUCTION_MEAN);
    if (copies || map->device != GEODET_HOST || !unseen_may_be_among(result))
        return GEODET_OK;
    const geodet_status status = unseen_refuse(
        map, NULL, "set them to 0, and divide by the resized mask of the others", error);
    if (status != GEODET_OK)
        unseen_spoil(result);
    return status;
}

geodet_status geodet_resize(geodet_context *context, const geodet_grid *from, const geodet_grid *to,
                            geodet_reduction reduction, const geodet_array *map,
                            const geodet_array *result, const geodet_call *call) {
    RETURN_PUBLISHED(resize, context, from, to, reduction, map, result, call);
}

static geodet_status size_resizing(geodet_context *context, int32_t device, const geodet_grid *from,
                                   const geodet_grid *to, geodet_dtype precision, int64_t batch,
                                   int64_t *bytes, spi_error *error) {
    REQUIRE(context);
    REQUIRE(bytes);
    SPI_TRY(dtype_expect_precision(precision, "precision", error));
    spi_pixel_move job = {.batch = batch, .element_bytes = geodet_dtype_bytes(precision)};
    SPI_TRY(read_grids(from, to, true, &job, error));
    const geodet_array finer = {
        NULL, precision, device, 2, {batch, 12 * finer_nside(&job) * finer_nside(&job)}};
    int64_t finer_bytes = 0;
    SPI_TRY(array_measure(&finer, "the batch", &finer_bytes, error));
    engine on;
    SPI_TRY(pixels_choose(context, device, &on, error));
    *bytes =
        on.device == device ? workspace_with_slack(part_bytes(&job, 0) + part_bytes(&job, 1)) : 0;
    return GEODET_OK;
}

geodet_status geodet_resize_workspace_bytes(geodet_context *context, int32_t device,
                                            const geodet_grid *from, const geodet_grid *to,
                                            geodet_dtype precision, int64_t batch, int64_t *bytes) {
    RETURN_PUBLISHED(size_resizing, context, device, from, to, precision, batch, bytes);
}

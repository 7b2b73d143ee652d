/* Voxels, as an operation. */
#include "clouds.h"
#include "runtime/sizes.h"

#include <math.h>

/* The offsets are first, since they alone are never empty. */
enum { VOXEL_OFFSETS, LABELS, COUNTS, POINTS };

static geodet_status run(const operation *op, const runner *on, void *const *data,
                         const spi_call *call) {
    spi_voxels job = *(const spi_voxels *)op->arguments;
    if (job.clouds.count == 0)
        return zero_offset_write(&on->engine, data[VOXEL_OFFSETS], call);
    job.voxel_offsets = data[VOXEL_OFFSETS];
    job.labels = data[LABELS];
    job.counts = data[COUNTS];
    job.clouds.points = data[POINTS];
    return points_of(&on->engine)->voxels(&job, call);
}

static int64_t workspace_bytes(const engine *on, const spi_clouds *clouds) {
    return most(points_of(on)->voxels_workspace_bytes(clouds), zero_offset_workspace_bytes(on));
}

static geodet_status size_workspace(const operation *op, runner *on, spi_error *error) {
    (void)error;
    on->workspace_bytes =
        workspace_bytes(&on->engine, &((const spi_voxels *)op->arguments)->clouds);
    return GEODET_OK;
}

static const operation_methods methods = {.run = run, .prepare_reference = size_workspace};

static geodet_status check_grid(const spi_voxels *job, spi_error *error) {
    const bool narrow = job->clouds.precision == GEODET_FLOAT32;
    const char *precision = geodet_dtype_name(job->clouds.precision);
    for (int axis = 0; axis < job->clouds.dims; axis++) {
        const double size = narrow ? (float)job->size[axis] : job->size[axis];
        if (!(isfinite(size) && size > 0))
            return FAIL_ARGUMENT(error, "size[%d] is %g, expected a finite %s above 0", axis,
                                 job->size[axis], precision);
        if (job->origin && !isfinite(narrow ? (float)job->origin[axis] : job->origin[axis]))
            return FAIL_ARGUMENT(error, "origin[%d] is %g, expected a finite %s", axis,
                                 job->origin[axis], precision);
    }
    return GEODET_OK;
}

static geodet_status add_outputs(operation *op, const operand outputs[POINTS],
                                 const spi_clouds *clouds, spi_error *error) {
    for (int i = 0; i < POINTS; i++)
        SPI_TRY(operation_add(op, outputs[i].name, outputs[i].array, error));
    const geodet_array *labels = outputs[LABELS].array;
    const shape each_row = {1, {clouds->rows}};
    SPI_TRY(index_expect_dtype(labels, "labels", error));
    SPI_TRY(array_expect_shape(labels, "labels", &each_row, error));
    SPI_TRY(array_expect(outputs[COUNTS].array, "counts", labels->dtype, &each_row, error));
    return array_expect(outputs[VOXEL_OFFSETS].array, "voxel_offsets", GEODET_INT64,
                        &(shape){1, {clouds->count + 1}}, error);
}

static geodet_status execute(geodet_context *context, number_lists *lists,
                             const geodet_clouds *clouds, const double *size, const double *origin,
                             const operand outputs[POINTS], const geodet_call *call,
                             spi_error *error) {
    REQUIRE(context);
    REQUIRE(size);
    spi_voxels job = {.size = size, .origin = origin};
    SPI_TRY(number_lists_open(call, lists, error));
    SPI_TRY(clouds_read(lists, clouds, NULL, &job.clouds, error));
    SPI_TRY(check_grid(&job, error));
    operation op = {.methods = &methods,
                    .arguments = &job,
                    .context = context,
                    .device = clouds->points->device,
                    .more_outputs = 2,
                    .records_faults = true,
                    .items = 1,
                    .kind = GEODET_OPERATION_GROUPING};
    SPI_TRY(add_outputs(&op, outputs, &job.clouds, error));
    SPI_TRY(operation_add(&op, "points", clouds->points, error));
    job.label_dtype = outputs[LABELS].array->dtype;
    SPI_TRY(points_choose(context, op.device, &op.runner.engine, error));
    SPI_TRY(size_workspace(&op, &op.runner, error));
    return operation_run(&op, call, error);
}

geodet_status geodet_voxels(geodet_context *context, const geodet_clouds *clouds,
                            const double *size, const double *origin, const geodet_array *labels,
                            const geodet_array *counts, const geodet_array *voxel_offsets,
                            const geodet_call *call) {
    const operand outputs[] = {{.name = "voxel_offsets", .array = voxel_offsets},
                               {.name = "labels", .array = labels},
                               {.name = "counts", .array = counts}};
    spi_error error;
    number_lists lists = {0};
    const geodet_status status =
        execute(context, &lists, clouds, size, origin, outputs, call, &error);
    number_lists_free(&lists);
    return error_publish(__func__, status, &error);
}

static geodet_status measure(geodet_context *context, int32_t device, const cloud_sizes *sizes,
                             int64_t *bytes, spi_error *error) {
    REQUIRE(context);
    REQUIRE(bytes);
    spi_clouds clouds;
    SPI_TRY(clouds_of_sizes(sizes, &clouds, error));
    engine on;
    SPI_TRY(points_choose(context, device, &on, error));
    *bytes = on.device != device ? 0 : workspace_with_slack(workspace_bytes(&on, &clouds));
    return GEODET_OK;
}

geodet_status geodet_voxels_workspace_bytes(geodet_context *context, int32_t device,
                                            geodet_dtype precision, int64_t clouds, int64_t rows,
                                            int64_t dimensions, int64_t *bytes) {
    const cloud_sizes sizes = {precision, clouds, rows, 0, dimensions};
    RETURN_PUBLISHED(measure, context, device, &sizes, bytes);
}

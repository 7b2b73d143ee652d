/* Farthest point sampling, as an operation. */
#include "clouds.h"

static geodet_status run(const operation *op, const runner *on, void *const *data,
                         const spi_call *call) {
    spi_sampling job = *(const spi_sampling *)op->arguments;
    job.index = data[OUTPUT];
    job.clouds.points = data[FIRST_INPUT];
    const spi_call rest = points_after_structure(&on->engine, &job.clouds, call);
    return points_of(&on->engine)->farthest(&job, call->workspace, &rest);
}

static geodet_status size_workspace(const operation *op, runner *on, spi_error *error) {
    (void)error;
    const spi_clouds *clouds = &((const spi_sampling *)op->arguments)->clouds;
    on->workspace_bytes = points_structure_part(&on->engine, clouds) +
                          points_of(&on->engine)->workspace_bytes(clouds, 0);
    return GEODET_OK;
}

static const operation_methods methods = {.run = run, .prepare_reference = size_workspace};

static geodet_status check_samples(const spi_sampling *job, int64_t *starts, bool starts_given,
                                   spi_error *error) {
    const int64_t *offsets = job->clouds.offsets;
    for (int64_t i = 0; i < job->clouds.count; i++) {
        const int64_t samples = job->sample_offsets[i + 1] - job->sample_offsets[i];
        if (samples > offsets[i + 1] - offsets[i])
            return fault_explain(SPI_FAULT_SAMPLES, i, samples, offsets[i + 1] - offsets[i], error);
        if (!starts_given || samples == 0)
            starts[i] = offsets[i];
        else if (starts[i] < offsets[i] || starts[i] >= offsets[i + 1])
            return FAIL_ARGUMENT(error,
                                 "the start of cloud %" PRId64 " is row %" PRId64
                                 ", expected %" PRId64 " to %" PRId64,
                                 i, starts[i], offsets[i], offsets[i + 1] - 1);
    }
    return GEODET_OK;
}

static geodet_status execute(geodet_context *context, number_lists *lists,
                             const geodet_clouds *clouds, const geodet_array *sample_offsets,
                             const geodet_array *starts, const geodet_array *index,
                             const geodet_call *call, spi_error *error) {
    REQUIRE(context);
    spi_sampling job = {0};
    SPI_TRY(number_lists_open(call, lists, error));
    SPI_TRY(clouds_read(lists, clouds, NULL, &job.clouds, error));
    operation op = {.methods = &methods,
                    .arguments = &job,
                    .context = context,
                    .device = clouds->points->device,
                    .records_faults = true,
                    .items = 1,
                    .kind = GEODET_OPERATION_FARTHEST};
    SPI_TRY(operation_add(&op, "index", index, error));
    SPI_TRY(operation_add(&op, "points", clouds->points, error));
    SPI_TRY(index_expect_dtype(index, "index", error));
    const int64_t samples = index->ndim > 0 ? index->shape[0] : 0;
    SPI_TRY(array_expect_shape(index, "index", &(shape){1, {samples}}, error));

    spi_clouds parts = {.count = job.clouds.count};
    int64_t *rows = NULL;
    SPI_TRY(offsets_read(lists, sample_offsets, "sample_offsets", index, "index", &parts, error));
    SPI_TRY(numbers_read(lists, starts, "starts", parts.count, op.device, &rows, &job.unread_starts,
                         error));
    job.sample_offsets = parts.offsets;
    job.unread_sample_offsets = parts.unread_offsets;
    job.samples = samples;
    job.index_dtype = index->dtype;
    const bool all_read = job.clouds.offsets && job.sample_offsets && rows;
    job.starts = all_read || starts ? rows : NULL;
    if (all_read)
        SPI_TRY(check_samples(&job, rows, starts, error));
    else if (samples > job.clouds.rows)
        return FAIL_ARGUMENT(error,
                             "there are %" PRId64 " points, but %" PRId64 " samples are asked",
                             job.clouds.rows, samples);
    SPI_TRY(points_choose(context, op.device, &op.runner.engine, error));
    SPI_TRY(size_workspace(&op, &op.runner, error));
    return operation_run(&op, call, error);
}

geodet_status geodet_farthest(geodet_context *context, const geodet_clouds *clouds,
                              const geodet_array *sample_offsets, const geodet_array *starts,
                              const geodet_array *index, const geodet_call *call) {
    spi_error error;
    number_lists lists = {0};
    const geodet_status status =
        execute(context, &lists, clouds, sample_offsets, starts, index, call, &error);
    number_lists_free(&lists);
    return error_publish(__func__, status, &error);
}

/* Padding HEALPix's faces, and its gradient, as operations. */
#include "dispatch/indices.h"
#include "dispatch/run.h"

enum { MOST_FACE_ELEMENTS = 1 << 30 };

static geodet_status run(const operation *op, const runner *on, void *const *data,
                         const spi_call *call) {
    spi_padding job = *(const spi_padding *)op->arguments;
    job.input = data[FIRST_INPUT];
    job.output = data[OUTPUT];
    return pixels_of(&on->engine)->pad(&job, call);
}

static int64_t workspace_bytes(const spi_padding *job, const engine *on) {
    return pixels_of(on)->pad_workspace_bytes ? pixels_of(on)->pad_workspace_bytes(job) : 0;
}

static geodet_status size_workspace(const operation *op, runner *on, spi_error *error) {
    (void)error;
    on->workspace_bytes = workspace_bytes(op->arguments, &on->engine);
    return GEODET_OK;
}

static int64_t counted_from_start(const geodet_array *array, int64_t axis) {
    return axis < 0 ? axis + array->ndim : axis;
}

static int64_t elements_between(const geodet_array *array, int64_t first, int64_t end) {
    shape part = {0};
    for (int64_t axis = first; axis < end; axis++)
        part = shape_with(part, array->shape[axis]);
    return shape_count(&part);
}

static geodet_status read_faces(const operand *given, int64_t face_axis, int64_t row_axis,
                                spi_padding *job, spi_error *error) {
    const geodet_array *faces = given->array;
    SPI_TRY(array_expect_real(faces, given->name, error));
    face_axis = counted_from_start(faces, face_axis);
    row_axis = counted_from_start(faces, row_axis);
    if (face_axis < 0 || row_axis <= face_axis || row_axis + 2 > faces->ndim)
        return FAIL_ARGUMENT(error,
                             "%s has %" PRId64 " axes, so its faces cannot be along axis %" PRId64
                             " with rows and columns from axis %" PRId64,
                             given->name, faces->ndim, face_axis, row_axis);
    const int64_t *sides = faces->shape + row_axis;
    if (faces->shape[face_axis] != 12 || sides[0] != sides[1] || sides[0] == 0)
        return FAIL_ARGUMENT(error,
                             "%s has %" PRId64 " faces of %" PRId64 " by %" PRId64
                             ", expected 12 of nside by nside",
                             given->name, faces->shape[face_axis], sides[0], sides[1]);
    if (job->width < 0 || job->width > sides[0])
        return FAIL_ARGUMENT(error, "width is %" PRId64 ", expected 0 to the nside, %" PRId64,
                             job->width, sides[0]);
    job->dtype = faces->dtype;
    job->nside = sides[0];
    job->spheres = elements_between(faces, 0, face_axis);
    job->channels = elements_between(faces, face_axis + 1, row_axis);
    job->depth = elements_between(faces, row_axis + 2, faces->ndim);
    const double side = (double)job->nside + 2 * (double)job->width;
    if (side * side * (double)job->depth > MOST_FACE_ELEMENTS ||
        12 * (double)job->spheres * (double)job->channels > INT32_MAX)
        return SPI_FAIL(error, GEODET_ERROR_UNSUPPORTED,
                        "%s is too large: expected fewer than 2^31 faces over all channels, each "
                        "with at most 2^30 elements when it is padded",
                        given->name);
    return GEODET_OK;
}

static geodet_status execute(geodet_context *context, bool gradient, int64_t width,
                             int32_t face_axis, int32_t row_axis, const geodet_array *input,
                             const geodet_array *output, const geodet_call *call,
                             spi_error *error) {
    static const operation_methods methods = {.run = run, .prepare_reference = size_workspace};
    REQUIRE(context);
    spi_padding job = {.width = width, .gradient = gradient};
    operation op = {.methods = &methods,
                    .arguments = &job,
                    .context = context,
                    .items = 1,
                    .kind = GEODET_OPERATION_PIXELS};
    SPI_TRY(operation_add(&op, gradient ? "faces_gradient" : "padded", output, error));
    SPI_TRY(operation_add(&op, gradient ? "padded_gradient" : "faces", input, error));
    const operand *faces = &op.operands[gradient ? OUTPUT : FIRST_INPUT];
    const operand *padded = &op.operands[gradient ? FIRST_INPUT : OUTPUT];
    SPI_TRY(read_faces(faces, face_axis, row_axis, &job, error));
    const int64_t rows_at = counted_from_start(faces->array, row_axis);
    shape expected = array_leading(faces->array, 0);
    expected.length[rows_at] = expected.length[rows_at + 1] = job.nside + 2 * width;
    SPI_TRY(array_expect(padded->array, padded->name, job.dtype, &expected, error));
    op.device = input->device;
    SPI_TRY(pixels_choose(context, op.device, &op.runner.engine, error));
    SPI_TRY(size_workspace(&op, &op.runner, error));
    return operation_run(&op, call, error);
}

geodet_status geodet_pad(geodet_context *context, int64_t width, int32_t face_axis,
                         int32_t row_axis, const geodet_array *faces, const geodet_array *padded,
                         const geodet_call *call) {
    RETURN_PUBLISHED(execute, context, false, width, face_axis, row_axis, faces, padded, call);
}

geodet_status geodet_pad_gradient(geodet_context *context, int64_t width, int32_t face_axis,
                                  int32_t row_axis, const geodet_array *padded_gradient,
                                  const geodet_array *faces_gradient, const geodet_call *call) {
    RETURN_PUBLISHED(execute, context, true, width, face_axis, row_axis, padded_gradient,
                     faces_gradient, call);
}

static geodet_status size_call(geodet_context *context, int32_t device, int64_t nside,
                               int64_t width, int64_t batch, int64_t channels, int64_t elements,
                               int64_t *bytes, spi_error *error) {
    REQUIRE(context);
    REQUIRE(bytes);
    const geodet_array faces = {
        NULL, GEODET_FLOAT16, device, 6, {batch, 12, channels, nside, nside, elements}};
    operand given = {.name = "faces", .array = &faces};
    SPI_TRY(array_measure(&faces, given.name, &given.bytes, error));
    spi_padding job = {.width = width};
    SPI_TRY(read_faces(&given, 1, 3, &job, error));
    engine on;
    SPI_TRY(pixels_choose(context, device, &on, error));
    const int64_t forward = workspace_bytes(&job, &on);
    job.gradient = true;
    const int64_t backward = workspace_bytes(&job, &on);
    *bytes =
        on.device == device ? workspace_with_slack(forward > backward ? forward : backward) : 0;
    return GEODET_OK;
}

geodet_status geodet_pad_workspace_bytes(geodet_context *context, int32_t device, int64_t nside,
                                         int64_t width, int64_t batch, int64_t channels,
                                         int64_t elements, int64_t *bytes) {
    RETURN_PUBLISHED(size_call, context, device, nside, width, batch, channels, elements, bytes);
}

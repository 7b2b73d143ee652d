/* From pixels to directions and back, as operations. */
#include "dispatch/run.h"
#include "rings.h"
#include "runtime/number_lists.h"
#include "sphere/grid.h"

typedef struct directions {
    spi_directions job;
    const geodet_grid *grid;
} directions;

static int64_t pixel_at(const void *pixels, geodet_dtype dtype, int64_t i) {
    return dtype == GEODET_INT64 ? ((const int64_t *)pixels)[i] : ((const int32_t *)pixels)[i];
}

static geodet_status check_pixels(const spi_directions *job, spi_error *error) {
    const int64_t nside = job->grid.nside;
    for (int64_t i = 0; job->pixels && i < job->count; i++) {
        const int64_t pixel = pixel_at(job->pixels, job->pixel_dtype, i);
        if (pixel < -1 || pixel >= 12 * nside * nside)
            return fault_explain(SPI_FAULT_PIXEL, i, pixel, nside, error);
    }
    return GEODET_OK;
}

static geodet_status run_centres(const operation *op, const runner *on, void *const *data,
                                 const spi_call *call) {
    spi_directions job = ((const directions *)op->arguments)->job;
    job.angles = data[OUTPUT];
    job.pixels = op->count > FIRST_INPUT ? data[FIRST_INPUT] : NULL;
    if (call->device == GEODET_HOST)
        SPI_TRY(check_pixels(&job, call->error));
    return pixels_of(&on->engine)->centres(&job, call);
}

/* Angles do not cancel. */
static long double no_floor(const operation *op, void *const *data, int64_t item) {
    (void)op;
    (void)data;
    (void)item;
    return 0;
}

static geodet_status run_locate(const operation *op, const runner *on, void *const *data,
                                const spi_call *call) {
    spi_directions job = ((const directions *)op->arguments)->job;
    job.pixels = data[OUTPUT];
    job.angles = data[FIRST_INPUT];
    return pixels_of(&on->engine)->locate(&job, call);
}

/* The rings are the last operand. */
static geodet_status run_latlon(const operation *op, const runner *on, void *const *data,
                                const spi_call *call) {
    const directions *given = op->arguments;
    spi_directions job = given->job;
    const bool locates = op->operands[OUTPUT].array->dtype == GEODET_INT64;
    void *input = op->count > FIRST_INPUT + 1 ? data[FIRST_INPUT] : NULL;
    job.pixels = locates ? data[OUTPUT] : input;
    job.angles = locates ? input : data[OUTPUT];
    job.latlon = grid_as_latlon(given->grid, data[op->count - 1]);
    const spi_pixels_table *table = pixels_of(&on->engine);
    return (locates ? table->latlon_locate : table->latlon_centres)(&job, call);
}

/* `pixels` is null unless it is an input. */
static geodet_status add_rings(operation *op, const geodet_grid *grid, const geodet_array *pixels,
                               const geodet_call *options, spi_error *error) {
    static const operation_methods methods = {.run = run_latlon};
    const int64_t count = ((const directions *)op->arguments)->job.count;
    const int64_t last = geodet_grid_pixels(grid) - 1;
    for (int64_t i = 0; pixels && pixels->device == GEODET_HOST && i < count; i++) {
        const int64_t pixel = pixel_at(pixels->data, pixels->dtype, i);
        if (pixel < -1 || pixel > last)
            return FAIL_ARGUMENT(error, "pixels holds %" PRId64 ", expected -1 to %" PRId64, pixel,
                                 last);
    }
    op->methods = &methods;
    op->kind = GEODET_OPERATION_PIXELS;
    return rings_add_operand(op, grid, options, error);
}

static const operation_methods centres_methods = {.run = run_centres, .norm_floor = no_floor};
static const operation_methods locate_methods = {.run = run_locate};

static geodet_status execute(geodet_context *context, const geodet_grid *grid, bool locates,
                             const geodet_array *pixels, const geodet_array *angles,
                             const geodet_call *call, spi_error *error) {
    REQUIRE(context);
    REQUIRE(grid);
    directions given = {{.grid = {grid->nside, grid->order}}, grid};
    operation op = {.methods = locates ? &locate_methods : &centres_methods,
                    .arguments = &given,
                    .context = context,
                    .records_faults = !locates && pixels && grid->nside,
                    .items = 1,
                    .kind = locates ? GEODET_OPERATION_PIXELS : GEODET_OPERATION_PIXEL_CENTRES};
    if (locates) {
        SPI_TRY(operation_add(&op, "pixels", pixels, error));
        SPI_TRY(array_expect_dtype(pixels, "pixels", GEODET_INT64, error));
    }
    SPI_TRY(operation_add(&op, "angles", angles, error));
    if (!locates && pixels) {
        SPI_TRY(operation_add(&op, "pixels", pixels, error));
        SPI_TRY(index_expect_dtype(pixels, "pixels", error));
    }
    const shape each = pixels ? array_leading(pixels, 0) : (shape){1, {geodet_grid_pixels(grid)}};
    const shape pairs = shape_with(each, 2);
    SPI_TRY(array_expect_dtype(angles, "angles", GEODET_FLOAT64, error));
    SPI_TRY(array_expect_shape(angles, "angles", &pairs, error));
    given.job.count = shape_count(&each);
    given.job.pixel_dtype = pixels ? pixels->dtype : GEODET_INT64;
    if (op.records_faults && given.job.count > INT32_MAX)
        return SPI_FAIL(error, GEODET_ERROR_UNSUPPORTED,
                        "pixels has %" PRId64 " elements, expected fewer than 2^31",
                        given.job.count);
    op.device = angles->device;
    SPI_TRY(pixels_choose(context, op.device, &op.runner.engine, error));
    if (grid->nside == 0)
        SPI_TRY(add_rings(&op, grid, locates ? NULL : pixels, call, error));
    return operation_run(&op, call, error);
}

geodet_status geodet_pixel_centres(geodet_context *context, const geodet_grid *grid,
                                   const geodet_array *pixels, const geodet_array *angles,
                                   const geodet_call *call) {
    RETURN_PUBLISHED(execute, context, grid, false, pixels, angles, call);
}

geodet_status geodet_pixel_locate(geodet_context *context, const geodet_grid *grid,
                                  const geodet_array *angles, const geodet_array *pixels,
                                  const geodet_call *call) {
    RETURN_PUBLISHED(execute, context, grid, true, pixels, angles, call);
}

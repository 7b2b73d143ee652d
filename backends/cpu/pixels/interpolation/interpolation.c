/* Bilinear interpolation. A task finds the stencils of a block of directions once, and then takes
 * them to each map. */
#include "element.h"
#include "pixels/stencils.h"
#include "team.h"

enum { BLOCK = 512, MAPS_PER_TASK = 32 };

typedef struct sampling {
    const spi_interpolation *job;
    const stored *poles;
    int64_t blocks;
} sampling;

typedef geodet_status step(const spi_interpolation *job, const spi_call *call);
step interpolate_float32, interpolate_float64, list_terms_float32, list_terms_float64,
    place_sums_float32, place_sums_float64;

static int64_t parts_of(int64_t count, int64_t part) {
    return (count + part - 1) / part;
}

static stored pole_value(const spi_interpolation *job, const stored *map, int pole) {
    const int64_t n = polar_ring_length(job, pole);
    double parts[SPI_POLE_SUMS] = {0};
    for (int64_t along = 0; along < n; along++)
        parts[along % SPI_POLE_SUMS] += map[polar_ring_pixel(job, pole, along)];
    double sum = 0;
    for (int i = 0; i < SPI_POLE_SUMS; i++)
        sum += parts[i];
    return (stored)(sum / (double)n);
}

static void sample_block(const void *shared, int64_t task, void *scratch) {
    const sampling *work = shared;
    const spi_interpolation *job = work->job;
    const int64_t first = task % work->blocks * BLOCK;
    const int64_t count = smaller(BLOCK, job->count - first);
    const int64_t first_map = task / work->blocks * MAPS_PER_TASK;
    const int64_t pixels = job->pixels;
    stencil *stencils = scratch;
    stencils_find(job, first, count, stencils);
    for (int64_t map = first_map; map < smaller(first_map + MAPS_PER_TASK, job->batch); map++) {
        const stored *values = (const stored *)job->input + map * pixels;
        stored *output = (stored *)job->output + map * job->count + first;
        for (int64_t i = 0; i < count; i++) {
            const stencil *own = &stencils[i];
            working terms[4] = {NAN, NAN, NAN, NAN};
            for (int k = 0; k < 4 && own->pixels[0] >= 0; k++) {
                const int64_t pixel = own->pixels[k];
                terms[k] = (working)own->weights[k] *
                           (pixel < pixels ? values[pixel] : work->poles[2 * map + pixel - pixels]);
            }
            output[i] = store((terms[0] + terms[1]) + (terms[2] + terms[3]));
        }
    }
}

geodet_status FOR_ELEMENT(interpolate)(const spi_interpolation *job, const spi_call *call) {
    stored *poles = call->workspace;
    for (int64_t i = 0; i < 2 * job->batch; i++)
        poles[i] = pole_value(job, (const stored *)job->input + i / 2 * job->pixels, (int)(i % 2));
    const sampling work = {job, poles, parts_of(job->count, BLOCK)};
    const team_loop loop = {.task = sample_block,
                            .shared = &work,
                            .count = work.blocks * parts_of(job->batch, MAPS_PER_TASK),
                            .points = job->count * job->batch,
                            .scratch_bytes = BLOCK * sizeof(stencil),
                            .done_after = 1};
    return team_run(&loop, call);
}

static void list_block(const void *shared, int64_t task, void *scratch) {
    const spi_interpolation *job = shared;
    const int64_t first = task * BLOCK;
    const int64_t count = smaller(BLOCK, job->count - first);
    stencil *stencils = scratch;
    stencils_find(job, first, count, stencils);
    for (int64_t row = 4 * first; row < 4 * (first + count); row++) {
        const stencil *own = &stencils[row / 4 - first];
        const stored *values = (const stored *)job->input + row / 4;
        stored *terms = (stored *)job->terms + row * job->batch;
        job->groups[row] = (int32_t)own->pixels[row % 4];
        for (int64_t map = 0; map < job->batch; map++)
            terms[map] = (working)own->weights[row % 4] * values[map * job->count];
    }
}

geodet_status FOR_ELEMENT(list_terms)(const spi_interpolation *job, const spi_call *call) {
    const team_loop loop = {.task = list_block,
                            .shared = job,
                            .count = parts_of(job->count, BLOCK),
                            .points = job->count * job->batch,
                            .scratch_bytes = BLOCK * sizeof(stencil)};
    return team_run(&loop, call);
}

static void transpose_block(const void *shared, int64_t task, void *scratch) {
    (void)scratch;
    const spi_interpolation *job = shared;
    const int64_t end = smaller((task + 1) * BLOCK, job->pixels);
    for (int64_t map = 0; map < job->batch; map++)
        for (int64_t pixel = task * BLOCK; pixel < end; pixel++)
            ((stored *)job->output)[map * job->pixels + pixel] =
                ((const stored *)job->sums)[pixel * job->batch + map];
}

geodet_status FOR_ELEMENT(place_sums)(const spi_interpolation *job, const spi_call *call) {
    const team_loop loop = {.task = transpose_block,
                            .shared = job,
                            .count = parts_of(job->pixels, BLOCK),
                            .points = job->pixels * job->batch / 16};
    SPI_TRY(team_run(&loop, call));
    for (int pole = 0; pole < 2; pole++) {
        const int64_t n = polar_ring_length(job, pole);
        const stored *sums = (const stored *)job->sums + (job->pixels + pole) * job->batch;
        for (int64_t map = 0; map < job->batch; map++) {
            const working share = (working)((double)sums[map] / (double)n);
            for (int64_t along = 0; along < n; along++) {
                stored *own =
                    (stored *)job->output + map * job->pixels + polar_ring_pixel(job, pole, along);
                *own = store(*own + share);
            }
        }
    }
    return GEODET_OK;
}

#if DEFINES_SLOTS
geodet_status pixels_interpolate(const spi_interpolation *job, const spi_call *call) {
    return (job->precision == GEODET_FLOAT32 ? interpolate_float32 : interpolate_float64)(job,
                                                                                          call);
}

geodet_status pixels_list_terms(const spi_interpolation *job, const spi_call *call) {
    return (job->precision == GEODET_FLOAT32 ? list_terms_float32 : list_terms_float64)(job, call);
}

geodet_status pixels_place_sums(const spi_interpolation *job, const spi_call *call) {
    return (job->precision == GEODET_FLOAT32 ? place_sums_float32 : place_sums_float64)(job, call);
}
#endif

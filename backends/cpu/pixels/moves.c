/* A task is a square of one face of the coarser grid, which is compact in every order. It numbers
 * the square's pixels once, for several maps. */
#include "numbering.h"
#include "team.h"

#include <string.h>

enum { SIDE = 32, MAPS = 16 };

typedef struct square {
    int64_t first_map;
    int64_t end_map;
    int64_t width;
    int64_t height;
    /* Row by row. The finer of two grids has twice the width and the height. */
    int64_t from[4 * SIDE * SIDE];
    int64_t to[4 * SIDE * SIDE];
} square;

static int64_t coarse_nside(const spi_pixel_move *job) {
    return job->to.nside > job->from.nside ? job->from.nside : job->to.nside;
}

static int64_t squares_across(const spi_pixel_move *job) {
    return (coarse_nside(job) + SIDE - 1) / SIDE;
}

/* Row by row. Along a ring, x + y is constant and the number falls as y rises. */
static void number_by_rings(int64_t nside, face_place corner, int64_t width, int64_t height,
                            int64_t *numbers) {
    int64_t starts[4 * SIDE] = {0};
    int64_t at_y_0[4 * SIDE] = {0};
    for (int64_t i = 0; i < width + height - 1; i++) {
        const ring_place on =
            face_to_ring(nside, (face_place){corner.face, corner.x + corner.y + i, 0});
        starts[i] = ring_start(nside, on.ring);
        at_y_0[i] = on.along;
    }
    for (int64_t y = 0; y < height; y++) {
        for (int64_t x = 0; x < width; x++) {
            const int64_t along = at_y_0[x + y] - corner.y - y;
            numbers[y * width + x] = starts[x + y] + along + (along >> 63 & 4 * nside);
        }
    }
}

/* In the other orders, a number is a function of x plus one of y. */
static void number_by_axes(spi_healpix grid, face_place corner, int64_t width, int64_t height,
                           int64_t *numbers) {
    for (int64_t x = 0; x < width; x++)
        numbers[x] = number_of(grid, (face_place){corner.face, corner.x + x, corner.y});
    for (int64_t y = 1; y < height; y++) {
        const int64_t rise =
            number_of(grid, (face_place){corner.face, corner.x, corner.y + y}) - numbers[0];
        for (int64_t x = 0; x < width; x++)
            numbers[y * width + x] = numbers[x] + rise;
    }
}

static void number_square(spi_healpix grid, int64_t scale, face_place corner, const square *patch,
                          int64_t *numbers) {
    corner = (face_place){corner.face, scale * corner.x, scale * corner.y};
    if (grid.order == GEODET_ORDER_RING)
        number_by_rings(grid.nside, corner, scale * patch->width, scale * patch->height, numbers);
    else
        number_by_axes(grid, corner, scale * patch->width, scale * patch->height, numbers);
}

static void find_square(const spi_pixel_move *job, int64_t index, square *patch) {
    const int64_t across = squares_across(job);
    const int64_t face = index / (across * across);
    const face_place corner = {face % 12, index % across * SIDE, index / across % across * SIDE};
    patch->first_map = face / 12 * MAPS;
    patch->end_map = patch->first_map + MAPS < job->batch ? patch->first_map + MAPS : job->batch;
    const int64_t nside = coarse_nside(job);
    patch->width = nside - corner.x < SIDE ? nside - corner.x : SIDE;
    patch->height = nside - corner.y < SIDE ? nside - corner.y : SIDE;
    number_square(job->from, job->from.nside / nside, corner, patch, patch->from);
    number_square(job->to, job->to.nside / nside, corner, patch, patch->to);
}

static int64_t map_start(spi_healpix grid, int64_t map) {
    return 12 * grid.nside * grid.nside * map;
}

static inline void copy_square(const spi_pixel_move *job, const square *patch, int64_t bytes) {
    for (int64_t map = patch->first_map; map < patch->end_map; map++) {
        const char *from = (const char *)job->input + map_start(job->from, map) * bytes;
        char *to = (char *)job->output + map_start(job->to, map) * bytes;
        for (int64_t i = 0, count = patch->width * patch->height; i < count; i++)
            memcpy(to + patch->to[i] * bytes, from + patch->from[i] * bytes, (size_t)bytes);
    }
}

static void reorder_square(const void *shared, int64_t index, void *scratch) {
    const spi_pixel_move *job = shared;
    find_square(job, index, scratch);
    /* A copy of a constant size is one instruction. */
    if (job->element_bytes == 4)
        copy_square(job, scratch, 4);
    else if (job->element_bytes == 8)
        copy_square(job, scratch, 8);
    else if (job->element_bytes == 2)
        copy_square(job, scratch, 2);
    else
        copy_square(job, scratch, job->element_bytes);
}

#define DEFINE_RESIZE(name, real)                                                                  \
    static void name(const spi_pixel_move *job, const square *patch, int64_t map) {                \
        typedef real value;                                                                        \
        const value *from = (const value *)job->input + map_start(job->from, map);                 \
        value *to = (value *)job->output + map_start(job->to, map);                                \
        const bool halves = job->to.nside < job->from.nside;                                       \
        for (int64_t y = 0; y < patch->height; y++) {                                              \
            const int64_t *coarse = (halves ? patch->to : patch->from) + y * patch->width;         \
            const int64_t *low = (halves ? patch->from : patch->to) + 4 * y * patch->width;        \
            const int64_t *high = low + 2 * patch->width;                                          \
            for (int64_t x = 0; x < patch->width; x++, low += 2, high += 2) {                      \
                const value sum =                                                                  \
                    halves ? (from[low[0]] + from[low[1]]) + (from[high[0]] + from[high[1]])       \
                           : from[coarse[x]];                                                      \
                const value result = isnan(sum) ? (value)NAN : sum * (value)job->factor;           \
                if (halves)                                                                        \
                    to[coarse[x]] = result;                                                        \
                else                                                                               \
                    to[low[0]] = to[low[1]] = to[high[0]] = to[high[1]] = result;                  \
            }                                                                                      \
        }                                                                                          \
    }

DEFINE_RESIZE(resize_float32, float)
DEFINE_RESIZE(resize_float64, double)

static void resize_square(const void *shared, int64_t index, void *scratch) {
    const spi_pixel_move *job = shared;
    square *patch = scratch;
    find_square(job, index, patch);
    for (int64_t map = patch->first_map; map < patch->end_map; map++)
        (job->element_bytes == 4 ? resize_float32 : resize_float64)(job, patch, map);
}

static geodet_status run_squares(team_task *task, const spi_pixel_move *job, const spi_call *call) {
    const int64_t across = squares_across(job);
    const team_loop squares = {.task = task,
                               .shared = job,
                               .count = (job->batch + MAPS - 1) / MAPS * 12 * across * across,
                               .points = map_start(job->from, job->batch) / 8,
                               .scratch_bytes = sizeof(square),
                               .done_after = 1};
    return team_run(&squares, call);
}

geodet_status pixels_reorder(const spi_pixel_move *job, const spi_call *call) {
    return run_squares(reorder_square, job, call);
}

geodet_status pixels_resize(const spi_pixel_move *job, const spi_call *call) {
    return run_squares(resize_square, job, call);
}

/* A task is a square of one face of the coarser grid, which is compact in every order. It numbers
 * the square's pixels once, for several maps. */
#include "numbering.h"
#include "pixels.h"
#include "team.h"

#include <string.h>

enum { SIDE = 32, MAPS = 16 };

typedef struct square {
    int64_t first_map;
    int64_t end_map;
    int count;
    /* A pixel of the finer of two grids is at 4 * its parent's index + its quarter. */
    int64_t from[4 * SIDE * SIDE];
    int64_t to[4 * SIDE * SIDE];
} square;

static int64_t coarse_nside(const spi_pixel_move *job) {
    return job->to.nside > job->from.nside ? job->from.nside : job->to.nside;
}

static int64_t squares_across(const spi_pixel_move *job) {
    return (coarse_nside(job) + SIDE - 1) / SIDE;
}

static int number_square(spi_healpix grid, int64_t nside, face_place corner, int64_t *numbers) {
    const int64_t x_end = corner.x + SIDE < nside ? corner.x + SIDE : nside;
    const int64_t y_end = corner.y + SIDE < nside ? corner.y + SIDE : nside;
    for (int64_t y = corner.y; y < y_end; y++) {
        for (int64_t x = corner.x; x < x_end && grid.nside == nside; x++)
            *numbers++ = number_of(grid, (face_place){corner.face, x, y});
        for (int64_t x = corner.x; x < x_end && grid.nside != nside; x++)
            for (int quarter = 0; quarter < 4; quarter++)
                *numbers++ = number_of(
                    grid, (face_place){corner.face, 2 * x + (quarter & 1), 2 * y + (quarter >> 1)});
    }
    return (int)((x_end - corner.x) * (y_end - corner.y));
}

static void find_square(const spi_pixel_move *job, int64_t index, square *it) {
    const int64_t across = squares_across(job);
    const int64_t face = index / (across * across);
    const face_place corner = {face % 12, index % across * SIDE, index / across % across * SIDE};
    it->first_map = face / 12 * MAPS;
    it->end_map = it->first_map + MAPS < job->batch ? it->first_map + MAPS : job->batch;
    it->count = number_square(job->from, coarse_nside(job), corner, it->from);
    number_square(job->to, coarse_nside(job), corner, it->to);
}

static int64_t map_start(spi_healpix grid, int64_t map) {
    return 12 * grid.nside * grid.nside * map;
}

static inline void copy_square(const spi_pixel_move *job, const square *it, int64_t bytes) {
    for (int64_t map = it->first_map; map < it->end_map; map++) {
        const char *from = (const char *)job->input + map_start(job->from, map) * bytes;
        char *to = (char *)job->output + map_start(job->to, map) * bytes;
        for (int i = 0, count = it->count; i < count; i++)
            memcpy(to + it->to[i] * bytes, from + it->from[i] * bytes, (size_t)bytes);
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
    static void name(const spi_pixel_move *job, const square *it, int64_t map) {                   \
        typedef real value;                                                                        \
        const value *from = (const value *)job->input + map_start(job->from, map);                 \
        value *to = (value *)job->output + map_start(job->to, map);                                \
        const bool halves = job->to.nside < job->from.nside;                                       \
        for (int64_t i = 0; i < (halves ? it->count : 4 * it->count); i++) {                       \
            const int64_t *at = halves ? it->from + 4 * i : it->from + i / 4;                      \
            const value sum =                                                                      \
                halves ? (from[at[0]] + from[at[1]]) + (from[at[2]] + from[at[3]]) : from[*at];    \
            to[it->to[i]] = isnan(sum) ? (value)NAN : sum * (value)job->factor;                    \
        }                                                                                          \
    }

DEFINE_RESIZE(resize_float32, float)
DEFINE_RESIZE(resize_float64, double)

static void resize_square(const void *shared, int64_t index, void *scratch) {
    const spi_pixel_move *job = shared;
    square *it = scratch;
    find_square(job, index, it);
    for (int64_t map = it->first_map; map < it->end_map; map++)
        (job->element_bytes == 4 ? resize_float32 : resize_float64)(job, it, map);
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

geodet_status cpu_reorder(const spi_pixel_move *job, const spi_call *call) {
    return run_squares(reorder_square, job, call);
}

geodet_status cpu_resize(const spi_pixel_move *job, const spi_call *call) {
    return run_squares(resize_square, job, call);
}

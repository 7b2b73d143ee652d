/* A task is one row of one face, of the coarser grid. */
#include "faces.h"
#include "real.h"
#include "threads.h"

#include <math.h>
#include <string.h>

static int64_t element_at(spi_healpix grid, int64_t map, face_pixel pixel) {
    return map * 12 * grid.nside * grid.nside + pixel_number(grid, pixel);
}

static void reorder_row(const void *shared, int64_t row, void *scratch) {
    (void)scratch;
    const spi_pixel_move *job = shared;
    const int64_t nside = job->from.nside;
    const int64_t map = row / nside / 12;
    for (face_pixel pixel = {row / nside % 12, 0, row % nside}; pixel.x < nside; pixel.x++)
        memcpy((char *)job->output + element_at(job->to, map, pixel) * job->element_bytes,
               (const char *)job->input + element_at(job->from, map, pixel) * job->element_bytes,
               (size_t)job->element_bytes);
}

static int64_t coarser_nside(const spi_pixel_move *job) {
    return job->from.nside < job->to.nside ? job->from.nside : job->to.nside;
}

/* A sum of two float32, made in float64 and rounded again, is their float32 sum. */
static double rounded(geodet_dtype precision, double value) {
    return isnan(value) ? (double)NAN : precision == GEODET_FLOAT32 ? (float)value : value;
}

static void resize_row(const void *shared, int64_t row, void *scratch) {
    (void)scratch;
    const spi_pixel_move *job = shared;
    const geodet_dtype real = job->element_bytes == 4 ? GEODET_FLOAT32 : GEODET_FLOAT64;
    const int64_t nside = coarser_nside(job);
    const bool halves = nside == job->to.nside;
    const int64_t map = row / nside / 12;
    for (face_pixel pixel = {row / nside % 12, 0, row % nside}; pixel.x < nside; pixel.x++) {
        double parts[4];
        for (int i = 0; i < 4; i++) {
            const face_pixel quarter = {pixel.face, 2 * pixel.x + i % 2, 2 * pixel.y + i / 2};
            parts[i] =
                load_real(job->input, real, element_at(job->from, map, halves ? quarter : pixel));
            if (!halves)
                store_real(job->output, real, element_at(job->to, map, quarter),
                           rounded(real, job->factor * parts[i]));
        }
        const double sum =
            rounded(real, rounded(real, parts[0] + parts[1]) + rounded(real, parts[2] + parts[3]));
        if (halves)
            store_real(job->output, real, element_at(job->to, map, pixel),
                       rounded(real, job->factor * sum));
    }
}

static geodet_status run_rows(task_loop rows, const spi_pixel_move *job, const spi_call *call) {
    rows.shared = job;
    rows.count = job->batch * 12 * coarser_nside(job);
    rows.operations = 100 * (double)(rows.count * coarser_nside(job));
    rows.progress_to = 1;
    return run_tasks(&rows, call);
}

geodet_status pixels_reorder(const spi_pixel_move *job, const spi_call *call) {
    return run_rows((task_loop){.task = reorder_row}, job, call);
}

geodet_status pixels_resize(const spi_pixel_move *job, const spi_call *call) {
    return run_rows((task_loop){.task = resize_row}, job, call);
}

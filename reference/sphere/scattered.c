/* Between a fine map and values at any directions, by the kernel's definition. */
#include "real.h"
#include "spi_sphere.h"
#include "threads.h"

#include <math.h>
#include <string.h>

enum { DIRECTIONS_IN_TASK = 64 };

static long double bessel_i0(long double x) {
    long double sum = 1;
    long double term = 1;
    for (int k = 1; term > sum * 1e-19L; k++) {
        term *= x * x / (4 * k * k);
        sum += term;
    }
    return sum;
}

/* The rows, and then the longitudes, that a direction reaches. */
typedef struct stencil {
    int64_t index[2][SPI_WIDEST_KERNEL];
    double weight[2][SPI_WIDEST_KERNEL];
} stencil;

/* False if it is no direction. */
static bool find_stencil(const spi_scattered *job, int64_t direction, stencil *found) {
    const double theta = load_real(job->angles, job->angle_dtype, 2 * direction);
    double phi = load_real(job->angles, job->angle_dtype, 2 * direction + 1);
    if (!(theta >= 0 && theta <= SPI_LAST_COLATITUDE && isfinite(phi)))
        return false;
    if (fabs(phi) > SPI_LARGEST_LONGITUDE)
        phi = fmod(phi, 2 * M_PI);
    const long double position[2] = {theta / M_PIl * job->intervals + SPI_HALO,
                                     phi / (2 * M_PIl) * job->longitudes};
    const long double peak = bessel_i0(job->beta);
    for (int axis = 0; axis < 2; axis++) {
        for (int tap = 0; tap < job->width; tap++) {
            const int64_t at = (int64_t)floorl(position[axis] - job->width / 2.0L) + 1 + tap;
            const long double z = 2 * (at - position[axis]) / job->width;
            found->index[axis][tap] =
                axis ? (at % job->longitudes + job->longitudes) % job->longitudes : at;
            found->weight[axis][tap] =
                (double)(bessel_i0(job->beta * sqrtl(fmaxl(0, 1 - z * z))) / peak);
        }
    }
    return true;
}

static int64_t pixels_of(const spi_scattered *job) {
    return (int64_t)spi_scattered_rows(job) * job->longitudes;
}

static double interpolate(const spi_scattered *job, const stencil *around, int64_t map) {
    double sum = 0;
    for (int i = 0; i < job->width; i++)
        for (int j = 0; j < job->width; j++)
            sum += around->weight[0][i] * around->weight[1][j] *
                   load_real(job->input, job->precision,
                             map * pixels_of(job) + around->index[0][i] * job->longitudes +
                                 around->index[1][j]);
    return sum;
}

static void sample_directions(const void *shared, int64_t index, void *scratch) {
    (void)scratch;
    const spi_scattered *job = shared;
    const int64_t first = index * DIRECTIONS_IN_TASK;
    for (int64_t at = first; at < first + DIRECTIONS_IN_TASK && at < job->count; at++) {
        stencil around;
        const bool exists = find_stencil(job, at, &around);
        for (int64_t map = 0; map < job->batch; map++)
            store_real(job->output, job->precision, map * job->count + at,
                       exists ? interpolate(job, &around, map) : (double)NAN);
    }
}

geodet_status sphere_sample(const spi_scattered *job, const spi_call *call) {
    const task_loop directions = {.task = sample_directions,
                                  .shared = job,
                                  .count = (job->count - 1) / DIRECTIONS_IN_TASK + 1,
                                  .operations = 5000 * (double)job->count,
                                  .progress_to = 1};
    return run_tasks(&directions, call);
}

/* The sums, which are wide since a pixel may have any number of terms. */
int64_t sphere_scattered_workspace_bytes(const spi_scattered *job) {
    return job->batch * pixels_of(job) * (int64_t)sizeof(long double);
}

geodet_status sphere_deposit(const spi_scattered *job, const spi_call *call) {
    long double *sums = call->workspace;
    memset(sums, 0, (size_t)sphere_scattered_workspace_bytes(job));
    for (int64_t at = 0; at < job->count; at++) {
        stencil around;
        if (!find_stencil(job, at, &around))
            continue;
        for (int64_t map = 0; map < job->batch; map++)
            for (int i = 0; i < job->width; i++)
                for (int j = 0; j < job->width; j++)
                    sums[map * pixels_of(job) + around.index[0][i] * job->longitudes +
                         around.index[1][j]] +=
                        around.weight[0][i] * around.weight[1][j] *
                        load_real(job->input, job->precision, map * job->count + at);
    }
    for (int64_t pixel = 0; pixel < job->batch * pixels_of(job); pixel++)
        store_real(job->output, job->precision, pixel, (double)sums[pixel]);
    return GEODET_OK;
}

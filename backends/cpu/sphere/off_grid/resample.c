/* Resampling along great circles. Two neighbouring ones make a complex line, and a task has enough
 * lines to use whole cache lines of each row. */
#include "sphere/fft.h"
#include "team.h"

#include <stdlib.h>
#include <string.h>

enum { LINES = 8, COLUMNS = 2 * LINES, ROWS_AHEAD = 8 };

typedef struct circle_plan {
    spi_circles sizes;
    fft_set set;
    const fft_plan *ffts[2];
} circle_plan;

void sphere_circles_destroy(void *plan) {
    fft_release(&((circle_plan *)plan)->set);
    free(plan);
}

geodet_status sphere_circles_create(const spi_circles *sizes, void **plan, int64_t *workspace_bytes,
                                    const spi_call *call) {
    circle_plan *made = calloc(1, sizeof *made);
    if (!made)
        return no_room_for_tables(call->error);
    made->sizes = *sizes;
    *workspace_bytes = 0;
    for (int grid = 0; grid < 2; grid++) {
        const geodet_status status =
            fft_find(&made->set, sizes->samples[grid], &made->ffts[grid], call->error);
        if (status != GEODET_OK) {
            sphere_circles_destroy(made);
            return status;
        }
    }
    *plan = made;
    return GEODET_OK;
}

typedef struct resampling {
    const circle_plan *plan;
    const spi_resampling *job;
    int64_t circles;  /* of a map */
    int64_t opposite; /* columns from a meridian to the other half of its circle */
    int64_t groups;   /* of a map */
    int64_t pitch;    /* between lines, in real numbers */
} resampling;

/* One half of some circles. */
typedef struct meridians {
    int64_t origin; /* in the array */
    int64_t columns;
    int64_t sample; /* of row 0 */
    int64_t step;
    double sign;
} meridians;

static meridians half_of(const resampling *run, const spi_circle_rows *grid, int64_t index,
                         bool is_opposite) {
    const int64_t column = index % run->groups * COLUMNS;
    const int64_t sample = is_opposite ? grid->mirror - grid->first : grid->first;
    return (meridians){index / run->groups * grid->rows * run->plan->sizes.longitudes + column +
                           (is_opposite ? run->opposite : 0),
                       least(COLUMNS, run->circles - column),
                       (sample + grid->samples) % grid->samples,
                       is_opposite ? grid->samples - 1 : 1, is_opposite ? grid->sign : 1};
}

static inline __attribute__((always_inline)) void move_half(const resampling *run, meridians half,
                                                            double *lines, bool reads,
                                                            geodet_dtype precision) {
    const spi_circle_rows grid = reads ? run->job->from : run->job->to;
    const int64_t longitudes = run->plan->sizes.longitudes;
    const int64_t pitch = run->pitch;
    const int64_t unit = precision == GEODET_FLOAT64 ? 8 : 4;
    char *map = reads ? (char *)run->job->input : run->job->output;
    for (int64_t row = 0, sample = half.sample; row < grid.rows; row++) {
        const double factor = half.sign * (grid.weights ? grid.weights[row] : 1);
        const int64_t first = half.origin + row * longitudes;
        const char *ahead =
            map + (first + least(ROWS_AHEAD, grid.rows - 1 - row) * longitudes) * unit;
        __builtin_prefetch(ahead);
        __builtin_prefetch(ahead + half.columns * unit / 2);
        __builtin_prefetch(ahead + half.columns * unit - 1);
        for (int64_t column = 0; column < half.columns; column++) {
            double *at = lines + (column >> 1) * pitch + 2 * sample + (column & 1);
            if (reads)
                *at += factor * real_at(map, precision, first + column);
            else
                set_real(map, precision, first + column, factor * *at);
        }
        sample += half.step;
        sample -= sample >= grid.samples ? grid.samples : 0;
    }
}

static void read_half(const resampling *run, meridians half, double *lines) {
    if (run->plan->sizes.precision == GEODET_FLOAT64)
        move_half(run, half, lines, true, GEODET_FLOAT64);
    else
        move_half(run, half, lines, true, GEODET_FLOAT32);
}

static void write_half(const resampling *run, meridians half, double *lines) {
    if (run->plan->sizes.precision == GEODET_FLOAT64)
        move_half(run, half, lines, false, GEODET_FLOAT64);
    else
        move_half(run, half, lines, false, GEODET_FLOAT32);
}

static phasor filtered(const spi_resampling *job, phasor term, int64_t k) {
    const double factor = job->factors[k < 0 ? -k : k];
    term = (phasor){term.re * factor, term.im * factor};
    for (int power = 0; power < job->power; power++)
        term = (phasor){-term.im * (double)k * job->slope, term.re * (double)k * job->slope};
    return term;
}

static void resample_group(const void *shared, int64_t index, void *scratch) {
    const resampling *run = shared;
    const spi_resampling *job = run->job;
    const int source = job->from.samples == run->plan->sizes.samples[1];
    double *lines = scratch;
    phasor *spectrum = (phasor *)(lines + LINES * run->pitch);
    phasor *series = (phasor *)(lines + (LINES + 1) * run->pitch);
    const int64_t used = (half_of(run, &job->from, index, false).columns + 1) / 2;
    for (int64_t line = 0; line < used; line++)
        memset(lines + line * run->pitch, 0, (size_t)job->from.samples * sizeof(phasor));
    for (int half = 0; half < 2; half++)
        read_half(run, half_of(run, &job->from, index, half), lines);
    for (int64_t line = 0; line < used; line++) {
        fft_execute(run->plan->ffts[source], lines + line * run->pitch, spectrum);
        /* With the frequencies reversed, a forward transform sums the series. */
        memset(series, 0, (size_t)job->to.samples * sizeof *series);
        series[0] = filtered(job, spectrum[0], 0);
        for (int64_t k = 1; k <= job->band; k++) {
            series[job->to.samples - k] = filtered(job, spectrum[k], k);
            series[k] = filtered(job, spectrum[job->from.samples - k], -k);
        }
        fft_execute(run->plan->ffts[!source], series, lines + line * run->pitch);
    }
    for (int half = 0; half < (run->opposite ? 2 : 1); half++)
        write_half(run, half_of(run, &job->to, index, half), lines);
}

geodet_status sphere_resample(const void *opaque, const spi_resampling *job, const spi_call *call) {
    const circle_plan *plan = opaque;
    const int64_t longitudes = plan->sizes.longitudes;
    resampling run = {.plan = plan, .job = job, .opposite = longitudes % 2 ? 0 : longitudes / 2};
    run.circles = longitudes - run.opposite;
    run.groups = (run.circles + COLUMNS - 1) / COLUMNS;
    /* An odd number of cache lines, so that the lines fall in different sets of the cache. */
    run.pitch = padded(2 * greatest(job->from.samples, job->to.samples), 16) + 8;
    const team_loop groups = {.task = resample_group,
                              .shared = &run,
                              .count = job->batch * run.groups,
                              .points = job->batch * run.circles * run.pitch / 16,
                              .scratch_bytes = (LINES + 2) * run.pitch * (int64_t)sizeof(double),
                              .done_after = 1};
    return team_run(&groups, call);
}

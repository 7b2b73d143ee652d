/* Farthest point sampling, in rounds. A round lowers every gap for the last round's samples, in one
 * pass that threads can share, and keeps the rows with the widest. It then samples among those
 * alone for as long as the next is ahead of all that were left out, whose gaps can only shrink. */
#include "integers.h"
#include "points/rows/resample.h"
#include "scan.h"
#include "team.h"

/* The gap of a point that is taken, not finite or of another cloud: below every distance. */
enum { OUT = -1, LIST_ROOM = 2 * (2 * PANEL_ROWS + LIST_SLACK), NUMBERS_WORTH_A_POINT = 64 };

static const ranking LAST = ~(ranking)0;

typedef struct sampling {
    const spi_sampling *job;
    const panel_kernels *kernels;
    real *panels;
    real *gaps;
    const spi_call *call;
    double *reported;
} sampling;

typedef struct sampler {
    const sampling *all;
    int64_t cloud;
    int64_t first_panel;
    real *gaps; /* from the first panel's first row */
    int64_t at; /* the next place in the output */
    int fresh;  /* samples that the gaps do not yet know */
    const real *samples[PANEL_ROWS];
    real *candidates; /* a panel */
} sampler;

/* A cloud has gaps for all the rows of each panel that it has a part of. */
static int64_t first_gap(const spi_clouds *clouds, int64_t cloud) {
    return first_group(clouds, cloud, PANEL_ROWS) * PANEL_ROWS;
}

/* A panel for the candidates, and then the gaps. */
int64_t TYPED(scan_sampling_bytes)(const spi_clouds *clouds) {
    return panel_bytes(clouds->dims) +
           all_groups(clouds, PANEL_ROWS) * PANEL_ROWS * (int64_t)sizeof(real);
}

/* The widest gap first, and then the lowest row. */
static ranking ranking_of_gap(real gap, int64_t row) {
    return ranking_of(gap, (int32_t)row) ^ LAST << REAL_BITS;
}

static real *gap_of(const sampler *state, int64_t row) {
    return &state->gaps[row - state->first_panel * PANEL_ROWS];
}

static void take(sampler *state, int64_t row) {
    const spi_sampling *job = state->all->job;
    store_integer(job->index, job->index_dtype, state->at++, row);
    state->samples[state->fresh++] = row_at(&job->clouds, row);
    *gap_of(state, row) = OUT;
}

static void update_panel(const sampler *state, int64_t number, nearest *widest) {
    const int dims = state->all->job->clouds.dims;
    real *gaps = gap_of(state, number * PANEL_ROWS);
    state->all->kernels->lower_gaps(state->all->panels + number * dims * PANEL_ROWS, state->samples,
                                    state->fresh, dims, gaps);
    for (int slot = 0; slot < PANEL_ROWS; slot++) {
        const ranking rank = ranking_of_gap(gaps[slot], number * PANEL_ROWS + slot);
        if ((rank < widest->bound) & (gaps[slot] >= 0))
            nearest_add(widest, rank);
    }
}

static void update_gaps(const sampler *state, int threads, nearest *widest) {
    const int64_t end = panels_for(state->all->job->clouds.offsets[state->cloud + 1]);
    if (threads == 1) {
        for (int64_t number = state->first_panel; number < end; number++)
            update_panel(state, number, widest);
        return;
    }
#pragma omp parallel num_threads(threads)
    {
        ranking ranks[LIST_ROOM];
        nearest own = nearest_begin(ranks, PANEL_ROWS, LAST, false);
#pragma omp for nowait
        for (int64_t number = state->first_panel; number < end; number++)
            update_panel(state, number, &own);
        nearest_sort(&own);
#pragma omp critical(points_widest_gaps)
        for (int64_t i = 0; i < own.count && ranks[i] < widest->bound; i++)
            nearest_add(widest, ranks[i]);
    }
}

static void take_among(sampler *state, const nearest *widest) {
    const spi_sampling *job = state->all->job;
    const int dims = job->clouds.dims;
    real gaps[PANEL_ROWS];
    int32_t rows[PANEL_ROWS];
    for (int slot = 0; slot < PANEL_ROWS; slot++) {
        rows[slot] = ranking_row(widest->ranks[slot < widest->count ? slot : 0]);
        gaps[slot] = slot < widest->count ? *gap_of(state, rows[slot]) : (real)OUT;
        put_in_panel(state->candidates, slot, row_at(&job->clouds, rows[slot]), dims);
    }
    state->fresh = 0;
    while (state->at < job->sample_offsets[state->cloud + 1]) {
        ranking best = LAST;
        int chosen = 0;
        for (int slot = 0; slot < PANEL_ROWS; slot++) {
            const ranking rank = gaps[slot] >= 0 ? ranking_of_gap(gaps[slot], rows[slot]) : LAST;
            chosen = rank < best ? slot : chosen;
            best = rank < best ? rank : best;
        }
        if (best == LAST || best > widest->bound)
            return;
        take(state, rows[chosen]);
        gaps[chosen] = OUT;
        state->all->kernels->lower_gaps(state->candidates, &state->samples[state->fresh - 1], 1,
                                        dims, gaps);
    }
}

static void sample_cloud(const sampling *all, int64_t cloud, int threads, real *scratch) {
    const spi_sampling *job = all->job;
    const spi_clouds *clouds = &job->clouds;
    const int64_t first = clouds->offsets[cloud];
    const int64_t end = clouds->offsets[cloud + 1];
    sampler state = {all, cloud, first / PANEL_ROWS, all->gaps + first_gap(clouds, cloud),
                     .at = job->sample_offsets[cloud]};
    state.candidates = scratch;
    if (state.at == job->sample_offsets[cloud + 1])
        return;
    for (int64_t row = state.first_panel * PANEL_ROWS; row < panels_for(end) * PANEL_ROWS; row++)
        *gap_of(&state, row) =
            row >= first && row < end && row_is_finite(row_at(clouds, row), clouds->dims)
                ? INFINITY
                : (real)OUT;
    take(&state, job->starts[cloud]);
    while (state.at < job->sample_offsets[cloud + 1]) {
        team_report(all->call, state.at, job->samples, all->reported);
        ranking ranks[LIST_ROOM];
        nearest widest = nearest_begin(ranks, PANEL_ROWS, LAST, false);
        update_gaps(&state, threads, &widest);
        nearest_sort(&widest);
        if (widest.count == 0)
            break;
        take_among(&state, &widest);
    }
    TYPED(finish_sampling)(job, cloud, state.at, state.gaps);
}

/* A cloud with so large a share of the batch would leave threads idle, so they all work on it. */
static int threads_for(const spi_clouds *clouds, int64_t cloud) {
    const int64_t rows = rows_of(clouds, cloud);
    const int threads = team_size(rows * clouds->dims / NUMBERS_WORTH_A_POINT);
    return rows * threads > clouds->rows ? threads : 1;
}

static void sample_small_cloud(const void *shared, int64_t cloud, void *scratch) {
    const sampling *all = shared;
    if (threads_for(&all->job->clouds, cloud) == 1)
        sample_cloud(all, cloud, 1, scratch);
}

geodet_status TYPED(scan_farthest)(const spi_sampling *job, void *structure, const spi_call *call) {
    const spi_clouds *clouds = &job->clouds;
    scan_kernels kernels;
    SPI_TRY(TYPED(scan_choose_kernels)(&kernels, call->error));
    const int64_t panel_reals = (int64_t)clouds->dims * PANEL_ROWS;
    double reported = 0;
    real *spare_panel = call->workspace;
    const sampling all = {job,  kernels.exact, structure, spare_panel + panel_reals,
                          call, &reported};
#pragma omp parallel for num_threads(team_size(clouds->rows * clouds->dims / NUMBERS_WORTH_A_POINT))
    for (int64_t number = 0; number < panels_for(clouds->rows); number++)
        fill_panel(clouds, number, all.panels + number * panel_reals);
    const team_loop small = {.task = sample_small_cloud,
                             .shared = &all,
                             .count = clouds->count,
                             .points = clouds->count > 1 ? clouds->rows : 0,
                             .scratch_bytes = panel_bytes(clouds->dims)};
    SPI_TRY(team_run(&small, call));
    for (int64_t cloud = 0; cloud < clouds->count; cloud++)
        if (threads_for(clouds, cloud) > 1)
            sample_cloud(&all, cloud, threads_for(clouds, cloud), spare_panel);
    return GEODET_OK;
}

/* Along a great circle through the poles, the samples of a band-limited field fix its Fourier
 * series. U sums that series on twice the rings, whose weights w integrate its product with any
 * harmonic. So analysis is the plain adjoint of U' w U map, a symmetric weighting of the map.
 *
 * With an odd number of longitudes, no meridian has an opposite one. Even and odd orders then take
 * a turn each, since across a pole the first continue evenly and the second oddly. */
#include "exact_analysis.h"

#include "dispatch/operation.h"
#include "latitudes.h"
#include "runtime/call.h"
#include "whole_maps.h"

#include <math.h>

enum { MAPS_AT_ONCE = 16 };

static bool has_poles(const geodet_grid *grid) {
    return grid->latitudes == GEODET_LATITUDES_EQUIANGULAR;
}

bool exact_analysis_applies(const geodet_sht *plan) {
    const geodet_grid *grid = &plan->grid;
    return !grid->nside && (has_poles(grid) || grid->latitudes == GEODET_LATITUDES_MIDPOINT) &&
           !plan->problem.drops_orders && plan->problem.modes.lmax > (grid->rings - 1) / 2;
}

/* The two grids, and where each table starts. */
typedef struct tables {
    spi_circle_rows coarse;
    spi_circle_rows fine;
    int32_t band;
    int64_t fine_weights, factors, even_orders, end; /* the coarse weights come first */
} tables;

static tables lay_out_tables(const geodet_sht *plan) {
    tables at = {.coarse = circles_coarse_rows(plan->grid.rings, has_poles(&plan->grid))};
    at.fine = circles_fine_rows(at.coarse, 0);
    at.band = at.coarse.samples / 2 - 1;
    at.fine_weights = at.coarse.rows;
    at.factors = at.fine_weights + at.fine.rows;
    at.even_orders = at.factors + at.band + 1;
    at.end = at.even_orders + plan->problem.modes.mmax + 2;
    return at;
}

static void fill_tables(const void *owner, double *numbers) {
    const geodet_sht *plan = owner;
    const tables at = lay_out_tables(plan);
    /* A pole is on both halves of a circle. */
    for (int32_t row = 0; row < at.coarse.rows; row++)
        numbers[row] = has_poles(&plan->grid) && (row == 0 || row == at.coarse.rows - 1) ? 0.5 : 1;
    double *fine = numbers + at.fine_weights;
    for (int32_t row = 0; 2 * row < at.fine.rows; row++)
        fine[row] = fine[at.fine.rows - 1 - row] =
            (double)(latitude_at(GEODET_LATITUDES_EQUIANGULAR, at.fine.rows, row).weight * 2 *
                     M_PIl / plan->grid.longitudes);
    for (int32_t k = 0; k <= at.band; k++)
        numbers[at.factors + k] = 1.0 / at.coarse.samples;
    for (int64_t m = 0; at.even_orders + m < at.end; m += 2)
        numbers[at.even_orders + m] = 1;
}

static geodet_status find_circles(const transformer *with, void *stream, const circles **found,
                                  spi_error *error) {
    const geodet_sht *plan = with->plan;
    const tables at = lay_out_tables(plan);
    const circles_recipe recipe = {{plan->problem.precision,
                                    (int32_t)plan->grid.longitudes,
                                    {at.coarse.samples, at.fine.samples}},
                                   at.end,
                                   fill_tables,
                                   plan};
    return circles_find(plan->circles, with->engine, &recipe,
                        with->engine->device == plan->device ? stream : NULL, found, error);
}

geodet_status exact_analysis_plan(const geodet_sht *plan, spi_error *error) {
    const circles *along = NULL;
    return find_circles(&(transformer){.plan = plan, .engine = &plan->engine}, NULL, &along, error);
}

/* Offsets in the workspace, where the weighted maps come first. */
typedef struct layout {
    int64_t spare_maps, sets, steps; /* the transforms and the weighting take turns from there */
    int64_t fine_maps, resampling;
} layout;

static int turns_of(const geodet_sht *plan) {
    return plan->grid.longitudes % 2 ? 2 : 1;
}

static layout lay_out(const analysis_job *job, const geodet_sht *plan) {
    const int64_t unit = geodet_dtype_bytes(job->problem->precision);
    const int64_t maps = workspace_part(job->batch * job->problem->pixels * unit);
    const int64_t at_once = job->batch < MAPS_AT_ONCE ? job->batch : MAPS_AT_ONCE;
    const bool two_turns = turns_of(plan) == 2;
    layout at = {.spare_maps = maps};
    at.sets = at.spare_maps + (two_turns || job->mask_count ? maps : 0);
    at.steps = at.sets +
               (two_turns ? workspace_part(2 * job->batch * job->problem->modes.count * unit) : 0);
    at.fine_maps = at.steps + whole_maps_workspace_bytes(plan, job->batch);
    at.resampling = at.fine_maps + workspace_part(at_once * lay_out_tables(plan).fine.rows *
                                                  plan->grid.longitudes * unit);
    return at;
}

geodet_status exact_analysis_prepare(const analysis_job *job, const transformer *with, void *stream,
                                     int64_t *workspace_bytes, spi_error *error) {
    const circles *along = NULL;
    SPI_TRY(find_circles(with, stream, &along, error));
    const layout at = lay_out(job, with->plan);
    const int64_t weighting = at.resampling + along->workspace_bytes;
    const int64_t transforming = at.steps + transformer_workspace_bytes(with, job->batch, false);
    *workspace_bytes = weighting > transforming ? weighting : transforming;
    return GEODET_OK;
}

/* The orders of one parity, or all of them. */
typedef struct turn {
    const analysis_job *job;
    const transformer *with;
    const circles *along;
    int parity;
    layout at;
    char *workspace;
    spi_call quiet; /* only the transforms count as progress */
    spi_call counted;
} turn;

static geodet_status weigh_whole_maps(const void *user, int64_t batch, const void *input,
                                      void *output) {
    const turn *run = user;
    const geodet_sht *plan = run->with->plan;
    const spi_sphere_table *sphere = sphere_of(run->with->engine);
    tables at = lay_out_tables(plan);
    at.coarse.sign = at.fine.sign = (plan->problem.spin + run->parity) % 2 ? -1 : 1;
    at.coarse.weights = run->along->tables;
    spi_call call = run->quiet;
    call.workspace = run->workspace + run->at.resampling;
    const int64_t bytes = plan->problem.whole_pixels * geodet_dtype_bytes(plan->problem.precision);
    for (int64_t map = 0; map < batch; map += MAPS_AT_ONCE) {
        const spi_resampling up = {.batch = batch - map < MAPS_AT_ONCE ? batch - map : MAPS_AT_ONCE,
                                   .from = at.coarse,
                                   .to = at.fine,
                                   .band = at.band,
                                   .factors = run->along->tables + at.factors,
                                   .input = (const char *)input + map * bytes,
                                   .output = run->workspace + run->at.fine_maps};
        spi_resampling down = up;
        down.from = at.fine;
        down.from.weights = run->along->tables + at.fine_weights;
        down.to = at.coarse;
        down.input = up.output;
        down.output = (char *)output + map * bytes;
        SPI_TRY(sphere->resample(run->along->plan, &up, &call));
        SPI_TRY(sphere->resample(run->along->plan, &down, &call));
    }
    return GEODET_OK;
}

static geodet_status weigh(const turn *run, const void *input, void *output) {
    const whole_maps_task task = {weigh_whole_maps, run, run->job->batch, input, output};
    return whole_maps_run(run->with, &task, &run->quiet);
}

static geodet_status transform(const turn *run, const void *input, void *output) {
    const bool gradient = run->job->gradient;
    const spi_transform pass = {.batch = run->job->batch,
                                .precision = run->job->problem->precision,
                                .input = input,
                                .output = output,
                                .order_factor = gradient ? 0.5 : 1,
                                .nyquist_factor = 1};
    return transformer_run(run->with, FULL_LEVEL, gradient, pass, &run->counted);
}

static geodet_status keep_orders(const turn *run, const void *sets, const void *addend,
                                 void *output) {
    const spi_sht_problem *problem = run->job->problem;
    const int64_t even_orders = lay_out_tables(run->with->plan).even_orders;
    const spi_filter job = {.from = problem->modes,
                            .to = problem->modes,
                            .batch = run->job->batch,
                            .spacing = 1,
                            .precision = problem->precision,
                            .input = sets,
                            .scale = 1,
                            .order_factor = 1,
                            .by_order = run->along->tables + even_orders + run->parity,
                            .addend = addend,
                            .output = output};
    return sphere_of(run->with->engine)->filter(&job, &run->quiet);
}

/* The maps where the mask keeps them, plus the addend. Either of those two may be null. */
static geodet_status combine(const turn *run, const void *maps, const uint8_t *mask,
                             const void *addend, void *output) {
    const analysis_job *job = run->job;
    const spi_combination terms = {.count = job->batch * job->problem->pixels,
                                   .x = maps,
                                   .keep = mask,
                                   .keep_count = mask ? job->mask_count : 1,
                                   .y = addend,
                                   .y_factor = 1,
                                   .output = output,
                                   .x_precision = job->problem->precision,
                                   .precision = job->problem->precision};
    return sphere_of(run->with->engine)->combine(&terms, &run->quiet);
}

static geodet_status analyse(const turn *run, const void *maps, void *output) {
    SPI_TRY(weigh(run, maps, run->workspace));
    if (turns_of(run->with->plan) == 1)
        return transform(run, run->workspace, output);
    void *sets = run->workspace + run->at.sets;
    SPI_TRY(transform(run, run->workspace, sets));
    return keep_orders(run, sets, run->parity ? output : NULL, output);
}

static geodet_status backpropagate(const turn *run, const void *sets, void *output) {
    if (turns_of(run->with->plan) == 2) {
        SPI_TRY(keep_orders(run, sets, NULL, run->workspace + run->at.sets));
        sets = run->workspace + run->at.sets;
    }
    SPI_TRY(transform(run, sets, run->workspace));
    if (run->parity == 0)
        return weigh(run, run->workspace, output);
    void *spare = run->workspace + run->at.spare_maps;
    SPI_TRY(weigh(run, run->workspace, spare));
    return combine(run, spare, NULL, output, output);
}

geodet_status exact_analysis_run(const analysis_job *job, const transformer *with,
                                 const void *input, const uint8_t *mask, void *output,
                                 const spi_call *call) {
    turn run = {.job = job,
                .with = with,
                .at = lay_out(job, with->plan),
                .workspace = call->workspace,
                .quiet = *call};
    SPI_TRY(find_circles(with, call->stream, &run.along, call->error));
    progress_step step;
    run.counted = call_step(call, 0, turns_of(with->plan), &step);
    run.quiet.workspace = run.counted.workspace = run.workspace + run.at.steps;
    run.quiet.progress = NULL;
    if (mask && !job->gradient) {
        SPI_TRY(combine(&run, input, mask, NULL, run.workspace + run.at.spare_maps));
        input = run.workspace + run.at.spare_maps;
    }
    for (; run.parity < turns_of(with->plan); run.parity++) {
        step.index = run.parity;
        SPI_TRY((job->gradient ? backpropagate : analyse)(&run, input, output));
    }
    return mask && job->gradient ? combine(&run, output, mask, NULL, output) : GEODET_OK;
}

#include "evaluation.h"

#include "dispatch/operation.h"
#include "runtime/call.h"

#include <math.h>

/* A batch runs in rounds, whose fine maps take about this much. */
enum { ROUND_BYTES = 1 << 29 };

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* Offsets in the workspace, where the fine maps come first. The directions' own part also starts at
 * `coarse`, since they take turns. */
typedef struct layout {
    int64_t maps; /* in a round */
    int64_t coarse, sets, steps;
} layout;

static layout lay_out(const evaluation *job) {
    const spi_sht_problem *problem = &job->plan->coarse->problem;
    const int64_t unit = geodet_dtype_bytes(problem->precision);
    const int64_t components = plan_components(job->plan->coarse);
    const int64_t fine_bytes = evaluator_fine_pixels(job->plan) * unit;
    const int64_t most = larger(1, ROUND_BYTES / (fine_bytes * components)) * components;
    layout at = {.maps = job->batch < most ? job->batch : most};
    at.coarse = workspace_part(at.maps * fine_bytes);
    at.sets = at.coarse + workspace_part(at.maps * problem->pixels * unit);
    at.steps = at.sets + workspace_part(at.maps * 2 * problem->modes.count * unit);
    return at;
}

static spi_scattered describe_directions(const evaluation *job, int64_t maps) {
    const geodet_evaluator *plan = job->plan;
    spi_scattered scattered = {.batch = maps,
                               .count = job->directions,
                               .precision = plan->coarse->problem.precision,
                               .angle_dtype = job->angle_dtype,
                               .intervals = plan->coarse_rows.samples,
                               .longitudes = (int32_t)plan->coarse->grid.longitudes,
                               .width = plan->kernel.width,
                               .beta = plan->kernel.beta};
    const long double per_radian[2] = {scattered.intervals / M_PIl,
                                       scattered.longitudes / (2 * M_PIl)};
    for (int axis = 0; axis < 2; axis++) {
        scattered.per_radian[axis][0] = (double)per_radian[axis];
        scattered.per_radian[axis][1] = (double)(per_radian[axis] - scattered.per_radian[axis][0]);
    }
    return scattered;
}

geodet_status evaluation_workspace_bytes(const evaluation *job, const transformer *with,
                                         int64_t *bytes, spi_error *error) {
    *bytes = 0;
    if (job->batch == 0)
        return GEODET_OK;
    evaluator_tables tables;
    SPI_TRY(evaluator_tables_on(job->plan, with->engine, &tables, error));
    const layout at = lay_out(job);
    const spi_scattered scattered = describe_directions(job, at.maps);
    *bytes = larger(at.coarse + sphere_of(with->engine)->scattered_workspace_bytes(&scattered),
                    at.steps + larger(tables.along->workspace_bytes,
                                      transformer_workspace_bytes(with, at.maps, false)));
    return GEODET_OK;
}

/* One round. Each step goes from its first array to its second when it gives values. */
typedef struct steps {
    const evaluation *job;
    const transformer *with;
    evaluator_tables tables;
    int64_t maps;
    const void *angles;
    void *coefficients, *sets, *coarse, *fine, *values;
    char *room; /* for the first three steps */
} steps;

static geodet_status correct_orders(const steps *run, spi_call call) {
    const evaluation *job = run->job;
    const spi_sht_problem *problem = &job->plan->coarse->problem;
    const spi_filter filter = {.from = problem->modes,
                               .to = problem->modes,
                               .batch = run->maps,
                               .spacing = 1,
                               .precision = problem->precision,
                               .input = job->gives_values ? run->coefficients : run->sets,
                               .scale = 1,
                               .order_factor = job->order_factor,
                               .by_order = run->tables.by_order,
                               .order_power = job->derivatives.by_longitude,
                               .slope = job->gives_values ? 1 : -1,
                               .output = job->gives_values ? run->sets : run->coefficients};
    return sphere_of(run->with->engine)->filter(&filter, &call);
}

static geodet_status transform(const steps *run, spi_call call) {
    const bool forward = run->job->gives_values;
    const spi_transform pass = {.batch = run->maps,
                                .precision = run->job->plan->coarse->problem.precision,
                                .input = forward ? run->sets : run->coarse,
                                .output = forward ? run->coarse : run->sets,
                                .order_factor = 1,
                                .nyquist_factor = 1};
    call.workspace = run->room;
    return transformer_run(run->with, FULL_LEVEL, forward, pass, &call);
}

/* Across a pole the unit vectors turn round, and the colatitude runs the other way. */
static geodet_status resample(const steps *run, spi_call call) {
    const geodet_evaluator *plan = run->job->plan;
    const bool forward = run->job->gives_values;
    const int32_t power = run->job->derivatives.by_colatitude;
    spi_circle_rows coarse = plan->coarse_rows;
    spi_circle_rows fine = plan->fine_rows;
    coarse.sign = plan->coarse->problem.spin % 2 ? -1 : 1;
    fine.sign = power % 2 ? -coarse.sign : coarse.sign;
    const spi_resampling job = {.batch = run->maps,
                                .from = forward ? coarse : fine,
                                .to = forward ? fine : coarse,
                                .band = (int32_t)plan->coarse->problem.modes.lmax,
                                .power = power,
                                .slope = forward ? 1 : -1,
                                .factors = run->tables.by_frequency,
                                .input = forward ? run->coarse : run->fine,
                                .output = forward ? run->fine : run->coarse};
    call.workspace = run->room;
    return sphere_of(run->with->engine)->resample(run->tables.along->plan, &job, &call);
}

static geodet_status interpolate(const steps *run, spi_call call) {
    const spi_sphere_table *sphere = sphere_of(run->with->engine);
    const bool forward = run->job->gives_values;
    spi_scattered job = describe_directions(run->job, run->maps);
    job.polynomials = run->tables.polynomials;
    job.angles = run->angles;
    job.input = forward ? run->fine : run->values;
    job.output = forward ? run->values : run->fine;
    call.workspace = run->coarse;
    return (forward ? sphere->sample : sphere->deposit)(&job, &call);
}

geodet_status evaluation_run(const evaluation *job, const transformer *with, const void *input,
                             const void *angles, void *output, const spi_call *call) {
    static geodet_status (*const in_order[])(const steps *, spi_call) = {correct_orders, transform,
                                                                         resample, interpolate};
    enum { STEPS = sizeof in_order / sizeof *in_order };
    const spi_sht_problem *problem = &job->plan->coarse->problem;
    const int64_t unit = geodet_dtype_bytes(problem->precision);
    const layout at = lay_out(job);
    char *workspace = call->workspace;
    steps run = {.job = job,
                 .with = with,
                 .angles = angles,
                 .sets = workspace + at.sets,
                 .coarse = workspace + at.coarse,
                 .fine = workspace,
                 .room = workspace + at.steps};
    SPI_TRY(evaluator_tables_on(job->plan, with->engine, &run.tables, call->error));
    char *coefficients = job->gives_values ? (char *)input : output;
    char *values = job->gives_values ? output : (char *)input;
    const int64_t rounds = (job->batch + at.maps - 1) / at.maps;
    progress_step step;
    const spi_call counted = call_step(call, 0, (double)(STEPS * rounds), &step);
    for (int64_t map = 0; map < job->batch; map += at.maps) {
        run.maps = job->batch - map < at.maps ? job->batch - map : at.maps;
        run.coefficients = coefficients + map * 2 * problem->modes.count * unit;
        run.values = job->directions ? values + map * job->directions * unit : NULL;
        for (int i = 0; i < STEPS; i++) {
            SPI_TRY(in_order[job->gives_values ? i : STEPS - 1 - i](&run, counted));
            step.index++;
        }
    }
    return GEODET_OK;
}

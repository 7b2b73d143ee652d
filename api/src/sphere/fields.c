/* Regridding and winds. */
#include "pipeline.h"

#include <geodet/fields.h>

static geodet_modes public_modes(const geodet_sht *plan) {
    const spi_modes *modes = &plan->problem.modes;
    return (geodet_modes){modes->lmax, modes->mmax, modes->layout, 0};
}

static geodet_status expect_alike(const geodet_sht *from, const geodet_sht *to, spi_error *error) {
    REQUIRE(to);
    const char *difference = to->comm                                               ? "ranks"
                             : from->problem.spin != to->problem.spin               ? "spin"
                             : from->problem.precision != to->problem.precision     ? "precision"
                             : from->problem.plain_phase != to->problem.plain_phase ? "phase"
                             : from->device != to->device                           ? "device"
                                                                                    : NULL;
    return difference ? FAIL_ARGUMENT(error, "the plans differ in their %s", difference)
                      : GEODET_OK;
}

static geodet_status regrid(pipeline *run, const geodet_sht *to, const geodet_array *map,
                            const geodet_array *result, const geodet_analysis_options *analysis,
                            const geodet_filter_options *filter) {
    const geodet_sht *from = run->plan;
    SPI_TRY(expect_alike(from, to, &run->error));
    shape batch;
    SPI_TRY(pipeline_expect_maps(run, to, result, "result", &batch));
    SPI_TRY(pipeline_expect_maps(run, from, map, "map", &batch));
    const geodet_array *found = NULL;
    const geodet_array *filtered = NULL;
    SPI_TRY(pipeline_sets(run, from, batch, &found));
    SPI_TRY(pipeline_sets(run, to, batch, &filtered));
    const geodet_modes modes[] = {public_modes(from), public_modes(to)};
    SPI_TRY(pipeline_done(run, geodet_sht_analysis(from, map, found, analysis, &run->call)));
    SPI_TRY(pipeline_done(run, geodet_filter(from->context, found, &modes[0], filtered, &modes[1],
                                             filter, &run->call)));
    return pipeline_done(run, geodet_sht_synthesis(to, filtered, result, &run->call));
}

geodet_status geodet_sht_regrid(const geodet_sht *from, const geodet_sht *to,
                                const geodet_array *map, const geodet_array *result,
                                const geodet_analysis_options *analysis,
                                const geodet_filter_options *filter, const geodet_call *call) {
    pipeline run = {0};
    geodet_status status = pipeline_open(&run, from, call);
    if (status == GEODET_OK)
        status = regrid(&run, to, map, result, analysis, filter);
    return pipeline_close(&run, __func__, status);
}

/* Checks the arrays, and makes room for E and B. `scalars` says that a vector has only one set. */
static geodet_status open_vectors(pipeline *run, const geodet_sht *plan, const geodet_call *call,
                                  const geodet_array *vectors, const geodet_array *coefficients,
                                  bool scalars, const geodet_array **spin_sets) {
    SPI_TRY(pipeline_open(run, plan, call));
    if (plan->problem.spin != 1)
        return FAIL_ARGUMENT(&run->error, "the plan has spin %d, expected 1", plan->problem.spin);
    shape batch;
    SPI_TRY(pipeline_expect_maps(run, plan, vectors, scalars ? "vectors" : "winds", &batch));
    SPI_TRY(pipeline_expect_sets(run, coefficients, "coefficients",
                                 scalars ? array_leading(vectors, 2) : batch));
    return pipeline_sets(run, plan, batch, spin_sets);
}

static geodet_status scale_by_roots(pipeline *run, int32_t root_power, const geodet_array *input,
                                    const geodet_array *output) {
    spi_filter job = pipeline_identity(run);
    job.scale = -1;
    job.root_power = root_power;
    return pipeline_filter(run, job, (filter_arrays){.input = input, .output = output});
}

geodet_status geodet_sht_divergence_vorticity(const geodet_sht *plan, const geodet_array *winds,
                                              const geodet_array *coefficients,
                                              const geodet_analysis_options *analysis,
                                              const geodet_call *call) {
    pipeline run = {0};
    const geodet_array *sets = NULL;
    geodet_status status = open_vectors(&run, plan, call, winds, coefficients, false, &sets);
    if (status == GEODET_OK)
        status = pipeline_done(&run, geodet_sht_analysis(plan, winds, sets, analysis, &run.call));
    if (status == GEODET_OK)
        status = scale_by_roots(&run, 1, sets, coefficients);
    return pipeline_close(&run, __func__, status);
}

geodet_status geodet_sht_winds(const geodet_sht *plan, const geodet_array *coefficients,
                               const geodet_array *winds, const geodet_call *call) {
    pipeline run = {0};
    const geodet_array *sets = NULL;
    geodet_status status = open_vectors(&run, plan, call, winds, coefficients, false, &sets);
    if (status == GEODET_OK)
        status = scale_by_roots(&run, -1, coefficients, sets);
    if (status == GEODET_OK)
        status = pipeline_done(&run, geodet_sht_synthesis(plan, sets, winds, &run.call));
    return pipeline_close(&run, __func__, status);
}

geodet_status geodet_sht_slopes(const geodet_sht *plan, const geodet_array *coefficients,
                                const geodet_array *vectors, const geodet_call *call) {
    pipeline run = {0};
    const geodet_array *sets = NULL;
    geodet_status status = open_vectors(&run, plan, call, vectors, coefficients, true, &sets);
    if (status == GEODET_OK) {
        spi_filter job = pipeline_identity(&run);
        job.root_power = 1;
        job.spacing = 2;
        status = pipeline_filter(&run, job, (filter_arrays){.input = coefficients, .output = sets});
    }
    if (status == GEODET_OK)
        status = pipeline_done(&run, geodet_sht_synthesis(plan, sets, vectors, &run.call));
    return pipeline_close(&run, __func__, status);
}

#include "transformer.h"

#include "dispatch/operation.h"

/* Of the maps in RING order, which come first in the workspace. */
static int64_t ring_order_bytes(const transformer *with, int64_t batch) {
    const spi_sht_problem *problem = &with->plan->problem;
    if (with->plan->grid.order == GEODET_ORDER_RING)
        return 0;
    const geodet_dtype widest =
        sphere_of(with->engine)->widens ? GEODET_FLOAT64 : problem->precision;
    return workspace_part(batch * problem->pixels * geodet_dtype_bytes(widest));
}

int64_t transformer_workspace_bytes(const transformer *with, int64_t batch, bool iterated) {
    const spi_sphere_table *sphere = sphere_of(with->engine);
    void *const *plans = with->backend_plans->of;
    int64_t most = iterated && backend_iterates(sphere, &with->plan->problem)
                       ? sphere->iterated_workspace_bytes(plans[FULL_LEVEL], batch)
                       : 0;
    for (int level = 0; level < MOST_LEVELS && plans[level]; level++) {
        const int64_t bytes = sphere->workspace_bytes(plans[level], batch);
        most = bytes > most ? bytes : most;
    }
    return ring_order_bytes(with, batch) + most;
}

geodet_status transformer_run(const transformer *with, sphere_level level, bool synthesis,
                              spi_transform job, const spi_call *call) {
    const spi_sphere_table *sphere = sphere_of(with->engine);
    spi_transformer *transform = synthesis ? sphere->synthesis : sphere->adjoint;
    if (job.iterations > 0)
        transform = synthesis ? sphere->iterated_synthesis : sphere->iterated_adjoint;
    const geodet_grid *grid = &with->plan->grid;
    const void *backend_plan = with->backend_plans->of[level];
    job.exchanger = with->exchanger;
    if (grid->order == GEODET_ORDER_RING)
        return transform(backend_plan, &job, call);

    const spi_healpix own = {grid->nside, grid->order};
    const spi_healpix rings = {grid->nside, GEODET_ORDER_RING};
    const spi_pixel_move move = {.from = synthesis ? rings : own,
                                 .to = synthesis ? own : rings,
                                 .batch = job.batch,
                                 .element_bytes = geodet_dtype_bytes(job.precision),
                                 .input = synthesis ? call->workspace : job.input,
                                 .output = synthesis ? job.output : call->workspace};
    const spi_pixels_table *pixels = pixels_of(with->engine);
    spi_call inner = *call;
    inner.workspace = (char *)call->workspace + ring_order_bytes(with, job.batch);
    spi_call quiet = inner;
    quiet.progress = NULL;
    if (synthesis) {
        job.output = call->workspace;
        SPI_TRY(transform(backend_plan, &job, &inner));
        return pixels->reorder(&move, &quiet);
    }
    SPI_TRY(pixels->reorder(&move, &quiet));
    job.input = call->workspace;
    return transform(backend_plan, &job, &inner);
}

#include "transformer.h"

#include "operation.h"

/* Of the maps in RING order, which come first in the workspace. */
static int64_t ring_order_bytes(const transformer *it, int64_t batch) {
    const spi_sht_problem *problem = &it->plan->problem;
    if (it->plan->grid.order == GEODET_ORDER_RING)
        return 0;
    const geodet_dtype widest = sphere_of(it->engine)->widens ? GEODET_FLOAT64 : problem->precision;
    return workspace_part(batch * problem->pixels * geodet_dtype_bytes(widest));
}

int64_t transformer_workspace_bytes(const transformer *it, int64_t batch) {
    return ring_order_bytes(it, batch) +
           sphere_of(it->engine)->workspace_bytes(it->backend_plan, batch);
}

geodet_status transformer_run(const transformer *it, bool synthesis, spi_transform job,
                              const spi_call *call) {
    const spi_sphere_table *sphere = sphere_of(it->engine);
    spi_transformer *transform = synthesis ? sphere->synthesis : sphere->adjoint;
    const geodet_grid *grid = &it->plan->grid;
    job.exchanger = it->exchanger;
    if (grid->order == GEODET_ORDER_RING)
        return transform(it->backend_plan, &job, call);

    const spi_healpix own = {grid->nside, grid->order};
    const spi_healpix rings = {grid->nside, GEODET_ORDER_RING};
    const spi_pixel_move move = {.from = synthesis ? rings : own,
                                 .to = synthesis ? own : rings,
                                 .batch = job.batch,
                                 .element_bytes = geodet_dtype_bytes(job.precision),
                                 .input = synthesis ? call->workspace : job.input,
                                 .output = synthesis ? job.output : call->workspace};
    const spi_pixels_table *pixels = it->engine->plugin->backend->pixels;
    spi_call inner = *call;
    inner.workspace = (char *)call->workspace + ring_order_bytes(it, job.batch);
    spi_call quiet = inner;
    quiet.progress = NULL;
    if (synthesis) {
        job.output = call->workspace;
        SPI_TRY(transform(it->backend_plan, &job, &inner));
        return pixels->reorder(&move, &quiet);
    }
    SPI_TRY(pixels->reorder(&move, &quiet));
    job.input = call->workspace;
    return transform(it->backend_plan, &job, &inner);
}

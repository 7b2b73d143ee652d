/* The fast mode: the transport's own reduction, a workspace-full at a time. */
#include "schedule.h"

void fast_fit(schedule *plan, int64_t scratch_bytes) {
    const int64_t size = geodet_dtype_bytes(spi_wire_dtype(plan->dtype, plan->reduction));
    const int64_t blocks = most(scratch_bytes / SPI_WORKSPACE_ALIGNMENT - 1, 1);
    int64_t largest = 0;
    for (int64_t i = 0; i < plan->count; i++)
        largest = most(largest, tile_elements(&plan->shapes[i]));
    const int64_t step = least(largest, blocks * SPI_WORKSPACE_ALIGNMENT / size);
    plan->workspace_bytes = step * size;
    for (int64_t i = 0; i < plan->count && step > 0; i++)
        plan->rounds += divide_up(tile_elements(&plan->shapes[i]), step);
}

static geodet_status reduce_stretch(const schedule *plan, const spi_tile *tile, stretch part,
                                    int32_t root, const spi_tile *out, const place *at,
                                    double deadline) {
    const geodet_dtype wire = spi_wire_dtype(plan->dtype, plan->reduction);
    void *flat = at->call.workspace;
    const spi_tile_move move = {
        .dtype = plan->dtype, .reduction = plan->reduction, .ranks = comm_ranks(plan->comm)};
    spi_native_reduction job = {.input = flat,
                                .output = flat,
                                .count = part.count,
                                .dtype = wire,
                                .reduction = spi_is_sum(plan->reduction) ? GEODET_REDUCTION_SUM
                                                                         : plan->reduction,
                                .root = root};
    if (wire == plan->dtype && tile_is_contiguous(tile))
        job.input = (char *)tile->data + part.first * geodet_dtype_bytes(wire);
    else
        SPI_TRY(tile_move(plan->backend->encode, move, tile, part, TO_FLAT, flat, wire, &at->call));
    SPI_TRY(comm_reduce(plan->comm, &job, at, deadline));
    if (root != comm_rank(plan->comm))
        return GEODET_OK;
    return tile_move(plan->backend->decode, move, out, part, FROM_FLAT, flat, wire, &at->call);
}

geodet_status fast_run(const schedule *plan, const spi_tile *tiles, const spi_tile *out,
                       const place *at, double deadline) {
    const int64_t step =
        plan->workspace_bytes / geodet_dtype_bytes(spi_wire_dtype(plan->dtype, plan->reduction));
    int64_t done = 0;
    for (int64_t i = 0; i < plan->count; i++) {
        const int64_t elements = tile_elements(&tiles[i]);
        for (int64_t first = 0; first < elements; first += step) {
            const stretch part = {first, least(step, elements - first)};
            SPI_TRY(reduce_stretch(plan, &tiles[i], part, plan->roots[i], out, at, deadline));
            if (at->call.progress)
                at->call.progress(at->call.progress_user, (double)++done / (double)plan->rounds);
        }
    }
    return GEODET_OK;
}

/* The fast mode: the transport's own reduction, a workspace-full at a time. */
#include "schedule.h"

void fast_fit(schedule *it, int64_t scratch_bytes) {
    const int64_t size = geodet_dtype_bytes(spi_wire_dtype(it->dtype, it->reduction));
    const int64_t blocks = most(scratch_bytes / SPI_WORKSPACE_ALIGNMENT - 1, 1);
    int64_t largest = 0;
    for (int64_t i = 0; i < it->count; i++)
        largest = most(largest, tile_elements(&it->shapes[i]));
    const int64_t step = least(largest, blocks * SPI_WORKSPACE_ALIGNMENT / size);
    it->workspace_bytes = step * size;
    for (int64_t i = 0; i < it->count && step > 0; i++)
        it->rounds += divide_up(tile_elements(&it->shapes[i]), step);
}

static geodet_status reduce_stretch(const schedule *it, const spi_tile *tile, stretch part,
                                    int32_t root, const spi_tile *out, const place *at,
                                    double deadline) {
    const geodet_dtype wire = spi_wire_dtype(it->dtype, it->reduction);
    void *flat = at->call.workspace;
    const spi_tile_move move = {
        .dtype = it->dtype, .reduction = it->reduction, .ranks = comm_ranks(it->comm)};
    spi_native_reduction job = {.input = flat,
                                .output = flat,
                                .count = part.count,
                                .dtype = wire,
                                .reduction = spi_is_sum(it->reduction) ? GEODET_REDUCTION_SUM
                                                                       : it->reduction,
                                .root = root};
    if (wire == it->dtype && tile_is_contiguous(tile))
        job.input = (char *)tile->data + part.first * geodet_dtype_bytes(wire);
    else
        SPI_TRY(tile_move(it->backend->encode, move, tile, part, TO_FLAT, flat, wire, &at->call));
    SPI_TRY(comm_reduce(it->comm, &job, at, deadline));
    if (root != comm_rank(it->comm))
        return GEODET_OK;
    return tile_move(it->backend->decode, move, out, part, FROM_FLAT, flat, wire, &at->call);
}

geodet_status fast_run(const schedule *it, const spi_tile *tiles, const spi_tile *out,
                       const place *at, double deadline) {
    const int64_t step =
        it->workspace_bytes / geodet_dtype_bytes(spi_wire_dtype(it->dtype, it->reduction));
    int64_t done = 0;
    for (int64_t i = 0; i < it->count; i++) {
        const int64_t elements = tile_elements(&tiles[i]);
        for (int64_t first = 0; first < elements; first += step) {
            const stretch part = {first, least(step, elements - first)};
            SPI_TRY(reduce_stretch(it, &tiles[i], part, it->roots[i], out, at, deadline));
            if (at->call.progress)
                at->call.progress(at->call.progress_user, (double)++done / (double)it->rounds);
        }
    }
    return GEODET_OK;
}

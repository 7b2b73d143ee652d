#include "stencils.cuh"

namespace {

__global__ __launch_bounds__(ITEM_THREADS) void find_tiles(const __grid_constant__ Slab slab) {
    const int64_t item = item_number();
    if (item >= slab.count)
        return;
    const Stencil own = stencil_of(slab.job, slab.origin + item);
    slab.sorted.keys[item] =
        own.first[0] < 0 ? slab.tiles : own.first[0] / TILE * slab.across + own.first[1] / TILE;
    slab.sorted.values[item] = int32_t(item);
}

} // namespace

Slab carve_slab(const spi_scattered &job, int64_t origin, carver *memory) {
    Slab slab = {};
    slab.job = job;
    slab.rows = spi_scattered_rows(&job);
    slab.across = job.longitudes / TILE;
    slab.tiles = int(divide_up(slab.rows, TILE)) * slab.across;
    slab.count = int(smaller(SLAB, job.count - origin));
    slab.origin = origin;
    slab.sorted = carve_sorting(memory, slab.count, log2_up(slab.tiles + 1));
    slab.starts = static_cast<int32_t *>(carve(memory, 4 * (int64_t(slab.tiles) + 1)));
    slab.crowds = carve(memory, slab.count / CROWD * job.batch * FOOTPRINT_NUMBERS *
                                    (job.precision == GEODET_FLOAT64 ? 8 : 4));
    return slab;
}

cudaError_t sort_slab(const Slab &slab, cudaStream_t stream) {
    RETURN_IF_FAILED(launch_items(find_tiles, slab.count, stream, slab));
    return sort_pairs(&slab.sorted, stream);
}

int64_t sphere_scattered_workspace_bytes(const spi_scattered *job) {
    carver sizes = {};
    (void)carve_slab(*job, 0, &sizes);
    return sizes.bytes;
}

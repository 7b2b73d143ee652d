// Building the grid, and the boxes of chains.
#include "grid.cuh"

#include <cfloat>

namespace {

struct Job {
    polygon_grid grid;
    grid_scratch scratch;
    int level; // of chains
    int64_t count;
};

template <typename Real>
__global__ void box_chains(const __grid_constant__ Job job) {
    using Box = Rectangle<Real>;
    if (item_number() >= job.count)
        return;
    const outlines &all = job.grid.outlines;
    const int64_t first = item_number() << CHAIN_BITS;
    const auto *vertices = static_cast<const Vertex<Real> *>(all.lists.vertices);
    const auto part = [&](int64_t at) {
        return job.level > 0 ? static_cast<const Box *>(all.chains[job.level - 1])[at]
                             : Box::around(vertices[at]).with(Box::around(vertices[at + 1]));
    };
    Box box = part(first);
    for (int i = 1; i < 1 << CHAIN_BITS; i++)
        box = box.with(part(first + i));
    static_cast<Box *>(all.chains[job.level])[item_number()] = box;
}

template <typename Real>
DEVICE_INLINE Rectangle<Real> box_of_vertices(const outlines &all, int64_t first, int64_t end) {
    using Box = Rectangle<Real>;
    const auto *vertices = static_cast<const Vertex<Real> *>(all.lists.vertices);
    constexpr int STRIDE = 1 << 2 * CHAIN_BITS;
    Box box = Box::around(vertices[first]);
    for (int64_t at = first; at < end;) {
        const bool strides = at % STRIDE == 0 && end - at > STRIDE;
        box = box.with(strides ? static_cast<const Box *>(all.chains[1])[at / STRIDE]
                               : Box::around(vertices[at]));
        at += strides ? STRIDE : 1;
    }
    return box;
}

DEVICE_INLINE int exponent_above(double size) {
    return (__double2hiint(size) >> 20 & 0x7FF) + 1;
}

// Cells are wider than the box, and wide enough that their numbers fit in an integer.
DEVICE_INLINE int level_of(const Rectangle<double> &box) {
    const Point size = box.high - box.low;
    const double reach = fmax(fmax(-box.low.x, -box.low.y), fmax(box.high.x, box.high.y));
    const int level = max(exponent_above(fmax(size.x, size.y)), exponent_above(reach) - 52);
    return min(max(level, FINEST_LEVEL), COARSEST_LEVEL);
}

// A point is rounded in the same way before it meets this box, so it need not be rounded outward.
DEVICE_INLINE grid_entry entry_of(const Rectangle<double> &box) {
    return {
        {float(box.low.x), float(box.low.y)}, {float(box.high.x), float(box.high.y)}, 0, 0, 0, 0};
}

template <typename Real>
__global__ void place_polygons(const __grid_constant__ Job job) {
    const spi_polygons &lists = job.grid.outlines.lists;
    const int64_t polygon = item_number();
    if (polygon >= lists.count)
        return;
    const sorting &cells = job.scratch.cells;
    uint32_t *keys = cells.keys + GRID_CELLS_EACH * polygon;
    for (int i = 0; i < GRID_CELLS_EACH; i++) {
        keys[i] = 1U << job.grid.bucket_bits; // after every bucket
        cells.values[GRID_CELLS_EACH * polygon + i] = int(polygon);
    }
    const RingRange rings = rings_of(lists, polygon);
    const int64_t *offsets = lists.ring_offsets;
    if (offsets[rings.first] == offsets[rings.end])
        return;
    Rectangle<double> box =
        box_of_vertices<Real>(job.grid.outlines, offsets[rings.first], offsets[rings.end])
            .grown(lists.grow ? lists.grow[polygon] : 0);
    box = {{fmax(box.low.x, -DBL_MAX), fmax(box.low.y, -DBL_MAX)},
           {fmin(box.high.x, DBL_MAX), fmin(box.high.y, DBL_MAX)}};
    grid_entry entry = entry_of(box);
    entry.polygon = int(polygon);
    entry.level = level_of(box);
    entry.first = int(offsets[rings.first]);
    entry.end = int(offsets[rings.first + 1]);
    job.scratch.polygons[polygon] = entry;
    job.scratch.levels_used[entry.level] = 1;
    const GridCell low = cell_of(box.low, entry.level);
    const GridCell high = cell_of(box.high, entry.level);
    for (int i = 0; i < GRID_CELLS_EACH; i++) {
        const GridCell cell = {low.x + i % 2, low.y + i / 2};
        if (cell.x <= high.x && cell.y <= high.y)
            keys[i] = bucket_of(cell, entry.level, job.grid.bucket_bits);
    }
}

__global__ void gather_entries(const __grid_constant__ Job job) {
    const int64_t at = item_number();
    if (at >= job.grid.starts[int64_t(1) << job.grid.bucket_bits])
        return;
    const sorting &cells = job.scratch.cells;
    job.grid.entries[at] = job.scratch.polygons[cells.sorted_values[at]];
    if (at >= SPI_FULL_BUCKET && cells.sorted_keys[at] == cells.sorted_keys[at - SPI_FULL_BUCKET])
        job.scratch.levels_used[GRID_LEVELS] = 1;
}

// One warp.
__global__ void list_levels(const __grid_constant__ Job job) {
    int count = 0;
    for (int base = 0; base < GRID_LEVELS; base += WARP) {
        unsigned used = __ballot_sync(ALL_LANES, job.scratch.levels_used[base + int(threadIdx.x)]);
        for (; used && threadIdx.x == 0; used &= used - 1)
            job.grid.levels[++count] = base + __ffs(int(used)) - 1;
    }
    if (threadIdx.x == 0)
        job.grid.levels[0] = count;
}

struct FiniteJob {
    spi_plane_points points;
    unsigned long long *rows_after;
};

__global__ void find_not_finite(FiniteJob job) {
    const int64_t row = item_number();
    if (row < job.points.rows && !is_finite(read_point(job.points, row)))
        atomicMax(job.rows_after, static_cast<unsigned long long>(job.points.rows - row));
}

} // namespace

cudaError_t polygons_box_chains(const outlines *all, cudaStream_t stream) {
    const spi_polygons &lists = all->lists;
    const bool wide = lists.precision == GEODET_FLOAT64;
    Job job = {};
    job.grid.outlines = *all;
    for (; job.level < CHAIN_LEVELS; job.level++) {
        job.count = chain_count(lists.vertex_count, job.level);
        RETURN_IF_FAILED(
            launch_items(wide ? box_chains<double> : box_chains<float>, job.count, stream, job));
    }
    return cudaSuccess;
}

cudaError_t polygons_build_grid(const polygon_grid *grid, const grid_scratch *scratch,
                                cudaStream_t stream) {
    const spi_polygons &lists = grid->outlines.lists;
    const bool wide = lists.precision == GEODET_FLOAT64;
    const Job job = {*grid, *scratch, 0, 0};
    RETURN_IF_FAILED(polygons_box_chains(&grid->outlines, stream));
    RETURN_IF_FAILED(cudaMemsetAsync(scratch->levels_used, 0, GRID_LEVELS + 1, stream));
    RETURN_IF_FAILED(launch_items(wide ? place_polygons<double> : place_polygons<float>,
                                  lists.count, stream, job));
    RETURN_IF_FAILED(sort_pairs(&scratch->cells, stream));
    RETURN_IF_FAILED(
        find_starts(&scratch->cells, int64_t(1) << grid->bucket_bits, grid->starts, stream));
    RETURN_IF_FAILED(launch_items(gather_entries, scratch->cells.count, stream, job));
    return launch(list_levels, 1, WARP, stream, job);
}

cudaError_t polygons_check_rows(const spi_plane_points *points, uint64_t *rows_after,
                                cudaStream_t stream) {
    RETURN_IF_FAILED(cudaMemsetAsync(rows_after, 0, sizeof *rows_after, stream));
    return launch_items(find_not_finite, points->rows, stream,
                        FiniteJob{*points, reinterpret_cast<unsigned long long *>(rows_after)});
}

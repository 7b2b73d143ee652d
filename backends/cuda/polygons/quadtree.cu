// Sending points down a quadtree. Counts and extremes do not depend on the order of their atomics.
#include "plane.cuh"

namespace {

// A count, and the greatest of -x, -y, x and y as ordered integers.
struct Tally {
    unsigned long long count;
    unsigned long long bounds[4];
};

// With few leaves, threads share out among copies of the tallies, or they would queue at each.
constexpr int64_t LEAST_TALLIES = 1 << 15;
constexpr int64_t MOST_COPIES = 1 << 10;

struct CensusJob {
    spi_census given;
    Tally *tallies;
    int copies;
};

// Rises with the value, and is above 0, so that zeroed memory is below every value.
DEVICE_INLINE uint64_t to_ordered(double value) {
    const auto bits = uint64_t(__double_as_longlong(value));
    return bits >> 63 ? ~bits : bits | uint64_t(1) << 63;
}

DEVICE_INLINE double from_ordered(uint64_t ordered) {
    return __longlong_as_double(int64_t(ordered >> 63 ? ordered ^ uint64_t(1) << 63 : ~ordered));
}

// -1 for none.
DEVICE_INLINE int descend(const spi_descent &tree, Point point) {
    int link = is_finite(point) ? tree.root : SPI_QUAD_NOTHING;
    while (link >= 0) {
        const spi_quad_node &node = tree.nodes[link];
        link = node.links[int(point.x >= node.middle[0]) + 2 * int(point.y >= node.middle[1])];
    }
    return SPI_QUAD_LEAF - link;
}

__global__ void tally_points(CensusJob job) {
    const spi_descent &tree = job.given.descent;
    if (item_number() >= tree.points.rows)
        return;
    const Point point = read_point(tree.points, item_number());
    const int leaf = descend(tree, point);
    if (leaf < 0)
        return;
    Tally &tally = job.tallies[unsigned(item_number()) % unsigned(job.copies) * tree.leaves + leaf];
    atomicAdd(&tally.count, 1ULL);
    const double values[] = {-point.x, -point.y, point.x, point.y};
#pragma unroll
    for (int i = 0; i < 4; i++) {
        // A stale bound only costs an atomic that changes nothing.
        if (to_ordered(values[i]) > tally.bounds[i])
            atomicMax(&tally.bounds[i], static_cast<unsigned long long>(to_ordered(values[i])));
    }
}

__global__ void merge_tallies(CensusJob job) {
    const int64_t leaf = item_number();
    const int64_t leaves = job.given.descent.leaves;
    if (leaf >= leaves)
        return;
    Tally all = {};
    for (int copy = 0; copy < job.copies; copy++) {
        const Tally &tally = job.tallies[copy * leaves + leaf];
        all.count += tally.count;
        for (int i = 0; i < 4; i++)
            all.bounds[i] = max(all.bounds[i], tally.bounds[i]);
    }
    job.given.counts[leaf] = int64_t(all.count);
    for (int i = 0; i < 4; i++) {
        const double bound = all.count > 0 ? from_ordered(all.bounds[i]) : -double(INFINITY);
        job.given.boxes[4 * leaf + i] = __dadd_rn(i < 2 ? -bound : bound, 0.0);
    }
}

__global__ void label_points(spi_leaf_labels job) {
    const int64_t row = item_number();
    if (row >= job.descent.points.rows)
        return;
    const Point point = read_point(job.descent.points, row);
    int leaf = descend(job.descent, point);
    bool interior = false;
    if (leaf >= 0) {
        const Point low = read_point(job.rectangles, GEODET_FLOAT64, 2 * int64_t(leaf));
        const Point high = read_point(job.rectangles, GEODET_FLOAT64, 2 * int64_t(leaf) + 1);
        if (!(point.x >= low.x && point.x < high.x && point.y >= low.y && point.y < high.y))
            leaf = -1;
        const Point before = point - low;
        const Point after = high - point;
        interior = fmin(fmin(before.x, before.y), fmin(after.x, after.y)) > job.margin;
    }
    write_number(job.labels, job.label_dtype, row, leaf);
    if (job.interior)
        job.interior[row] = interior;
}

int64_t copies_for(int64_t leaves) {
    return smaller(divide_up(LEAST_TALLIES, larger(leaves, 1)), MOST_COPIES);
}

} // namespace

int64_t polygons_census_workspace_bytes(int64_t leaves) {
    return copies_for(leaves) * leaves * int64_t(sizeof(Tally));
}

geodet_status polygons_census(const spi_census *job, const spi_call *call) {
    return on_device(call, "counting the leaves' points", [&](cudaStream_t stream) {
        const spi_descent &tree = job->descent;
        const CensusJob census = {*job, static_cast<Tally *>(call->workspace),
                                  int(copies_for(tree.leaves))};
        RETURN_IF_FAILED(cudaMemsetAsync(
            census.tallies, 0, size_t(polygons_census_workspace_bytes(tree.leaves)), stream));
        RETURN_IF_FAILED(launch_items(tally_points, tree.points.rows, stream, census));
        return launch_items(merge_tallies, tree.leaves, stream, census);
    });
}

geodet_status polygons_label_leaves(const spi_leaf_labels *job, const spi_call *call) {
    return on_device(call, "labelling points", [&](cudaStream_t stream) {
        return launch_items(label_points, job->descent.points.rows, stream, *job);
    });
}

// A thread takes one point, and looks in its cell on each level of the grid, or walks the tree
// that stands in for a crowded grid.
#include "common/pairs.cuh"
#include "grid.cuh"
#include "trees.cuh"

namespace {

struct Job {
    polygon_grid grid;
    spi_plane_points points;
    spi_pairs pairs;
    spi_fault *faults;
    bool takes_boundary;
};

// The entries whose boxes hold a point: by level, and within one by polygon.
class Candidates {
  public:
    DEVICE_INLINE Candidates(const polygon_grid &grid, Point point)
        : grid_(grid), point_(point), rounded_{float(point.x), float(point.y)},
          levels_left_(grid.outlines.lists.count > 0 && is_finite(point) ? grid.levels[0] : 0) {}

    DEVICE_INLINE bool find_next(grid_entry *entry) {
        while (at_ < end_ || levels_left_ > 0) {
            if (at_ == end_) {
                level_ = grid_.levels[levels_left_--];
                const uint32_t bucket =
                    bucket_of(cell_of(point_, level_), level_, grid_.bucket_bits);
                at_ = grid_.starts[bucket];
                end_ = grid_.starts[bucket + 1];
                continue;
            }
            *entry = grid_.entries[at_++];
            const Rectangle<float> box = {{entry->low[0], entry->low[1]},
                                          {entry->high[0], entry->high[1]}};
            if (box.holds(rounded_) && entry->level == level_)
                return true;
        }
        return false;
    }

  private:
    const polygon_grid &grid_;
    Point point_;
    Vertex<float> rounded_;
    int levels_left_;
    int level_ = 0;
    int at_ = 0;
    int end_ = 0;
};

template <typename Real, typename Wide>
DEVICE_INLINE bool matches(const Job &job, const grid_entry &entry, Point point) {
    const spi_polygons &lists = job.grid.outlines.lists;
    const double grow = lists.grow ? lists.grow[entry.polygon] : 0;
    Locator<Real, Wide> locator(job.grid.outlines, {Wide(point.x), Wide(point.y)}, grow);
    RingRange rings = rings_of(lists, entry.polygon);
    for (int first = entry.first, end = entry.end;;
         first = end, end = int(lists.ring_offsets[rings.first + 1])) {
        locator.walk_ring(first, end);
        if (++rings.first == rings.end)
            break;
    }
    return locator.touches() ? job.takes_boundary || grow > 0 : locator.inside();
}

template <typename Real, typename Wide>
DEVICE_INLINE bool matches_in_tree(const Job &job, int polygon, int owner, Point point) {
    const spi_polygons &lists = job.grid.outlines.lists;
    const double grow = lists.grow ? lists.grow[polygon] : 0;
    const Place place =
        place_in_tree<Real, Wide>(job.grid.outlines, tree_of(lists, polygon), point, grow, owner);
    return place == Place::UNDECIDED ? job.takes_boundary || grow > 0 : place == Place::INSIDE;
}

// With COUNTS, it does not visit the matches of a nest, and gives their number.
template <typename Real, typename Wide, bool COUNTS, typename Wanted, typename Visit>
DEVICE_INLINE int walk_all(const Job &job, Point point, Wanted wanted, Visit visit) {
    const spi_tree_node *root = job.grid.outlines.lists.trees.all;
    int unvisited = 0;
    for (const spi_tree_node *node = root; is_finite(point) && node < root + root->size;) {
        const Place place = wanted(node->polygon)
                                ? place_in_node<Real, Wide>(job.grid.outlines, *node, point)
                                : Place::OUTSIDE;
        if (place == Place::OUTSIDE) {
            node += node->size;
        } else if (place == Place::INSIDE && (COUNTS || node->holders == 0)) {
            unvisited += node->holders;
            node += node->size;
        } else {
            if (node->size == 1 &&
                matches_in_tree<Real, Wide>(job, node->polygon, node->ring, point))
                visit(node->polygon);
            node++;
        }
    }
    return unvisited;
}

// Without TREES, the kernel has none of their code, and needs fewer registers.
template <typename Real, typename Wide, join_step STEP, bool TREES>
__global__ __launch_bounds__(ITEM_THREADS) void join(const __grid_constant__ Job job) {
    const int64_t row = item_number();
    const int64_t rows = job.points.rows;
    if (row >= rows + int(STEP == JOIN_LIST))
        return;
    // Each lane first finds a candidate, so that the lanes then walk their rings together.
    const auto for_each_match = [&](auto wanted, auto visit) {
        const Point point = read_point(job.points, row);
        const spi_polygons &lists = job.grid.outlines.lists;
        if (TREES && lists.trees.all)
            return walk_all<Real, Wide, STEP == JOIN_COUNT>(job, point, wanted, visit);
        Candidates candidates(job.grid, point);
        for (grid_entry entry; candidates.find_next(&entry);)
            if (wanted(entry.polygon) &&
                (TREES && tree_of(lists, entry.polygon)
                     ? matches_in_tree<Real, Wide>(job, entry.polygon, -1, point)
                     : matches<Real, Wide>(job, entry, point)))
                visit(entry.polygon);
        return 0;
    };
    const auto any = [](int) { return true; };
    if constexpr (STEP == JOIN_LABEL) {
        int lowest = INT_MAX;
        for_each_match([&](int polygon) { return polygon < lowest; },
                       [&](int polygon) { lowest = polygon; });
        write_number(job.pairs.first, job.pairs.dtype, row, lowest == INT_MAX ? -1 : lowest);
    } else if constexpr (STEP == JOIN_COUNT) {
        int count = 0;
        const int unvisited = for_each_match(any, [&](int) { count++; });
        job.pairs.offsets[row + 1] = count + unvisited;
    } else {
        PairSlots slots(job.pairs, row, rows);
        int previous = -1;
        bool sorted = true;
        if (row < rows && slots.has_room())
            for_each_match(any, [&](int polygon) {
                slots.add(polygon);
                sorted &= previous < polygon;
                previous = polygon;
            });
        if (slots.finish(job.faults) && !sorted)
            slots.sort();
    }
}

using JoinKernel = void (*)(Job);

template <join_step STEP, bool TREES>
JoinKernel choose_kernel(const Job &job) {
    if (job.grid.outlines.lists.precision == GEODET_FLOAT64)
        return join<double, double, STEP, TREES>;
    return job.points.precision == GEODET_FLOAT64 ? join<float, double, STEP, TREES>
                                                  : join<float, float, STEP, TREES>;
}

template <join_step STEP>
cudaError_t launch_join(const Job &job, cudaStream_t stream) {
    const JoinKernel kernel = job.grid.outlines.lists.trees.roots ? choose_kernel<STEP, true>(job)
                                                                  : choose_kernel<STEP, false>(job);
    return launch_items(kernel, job.points.rows + int(STEP == JOIN_LIST), stream, job);
}

} // namespace

cudaError_t polygons_join(const polygon_grid *grid, const spi_join *given, join_step step,
                          const spi_call *call) {
    const Job job = {*grid, given->points, given->pairs, call->faults, given->takes_boundary};
    cudaStream_t stream = stream_of(call);
    if (step != JOIN_COUNT)
        return (step == JOIN_LABEL ? launch_join<JOIN_LABEL> : launch_join<JOIN_LIST>)(job, stream);
    RETURN_IF_FAILED(launch_join<JOIN_COUNT>(job, stream));
    return counts_to_offsets(job.pairs.offsets, job.points.rows, call->workspace, stream);
}

// A warp works on one query. A source finds its candidates, 32 at a time, for a goal that has:
//
//   wants(best)    whether it has a use for points that are no nearer and in no lower row than that
//   urgency(best)  a number from 0, which is lower for the boxes that it wants to see first
//   takes(...)     whether it has taken a box whole; every lane calls it, with a box of its own
//   offer(found)   likewise with a point, or with NaN for none
#pragma once

#include "neighbour.cuh"

constexpr int SEARCH_THREADS = 128;
constexpr int SEARCH_WARPS = SEARCH_THREADS / WARP;

// The queries of a warp.
struct QueryRun {
    Cloud queries;
    int first; // in the order of `job.queries`
    int end;

    static DEVICE_INLINE int64_t warp() {
        return int64_t(blockIdx.x) * SEARCH_WARPS + uniform_warp();
    }

    DEVICE_INLINE explicit QueryRun(const search_job &job)
        : QueryRun(job, warp() * job.run, job.run) {}

    // From a place in the batch, which has 32 for each leaf.
    DEVICE_INLINE QueryRun(const search_job &job, int64_t place, int length)
        : queries(cloud_at(job.queries, job.first_leaf + place / WARP, 0)) {
        const int64_t own = (job.first_leaf - queries.first_box(0)) * WARP + place;
        const bool exists = own < queries.rows && place / WARP < job.leaves;
        first = exists ? queries.first + int(own) : 0;
        end = exists ? first + min(length, queries.rows - int(own)) : 0;
    }

    static int64_t blocks(const search_job &job) {
        return divide_up(int64_t(job.leaves) * WARP / job.run, SEARCH_WARPS);
    }
};

template <typename Real>
class Query {
  public:
    DEVICE_INLINE Query(const search_job &search, const Cloud &among, int own_row)
        : job(search), cloud(among), row(own_row) {}

    DEVICE_INLINE const Real *own() const { return row_of<Real>(job.query_points, job.dims, row); }
    DEVICE_INLINE const Real *point(int other) const {
        return row_of<Real>(job.points, job.dims, other);
    }
    DEVICE_INLINE Separation<Real> apart(int other) const {
        return Separation<Real>::of(own(), point(other), job.dims);
    }
    // -1 if it has none.
    DEVICE_INLINE int left_out() const { return job.include_self ? -1 : row; }

    DEVICE_INLINE Real squared(int other) const {
        constexpr int PACK = 16 / sizeof(Real);
        struct alignas(16) Pack {
            Real at[PACK];
        };
        const Real *a = own();
        const Real *b = point(other);
        Real sum = 0;
        int axis = 0;
        if ((uintptr_t(a) | uintptr_t(b)) % sizeof(Pack) == 0) {
#pragma unroll 4
            for (; axis + PACK <= job.dims; axis += PACK) {
                const Pack from = *reinterpret_cast<const Pack *>(a + axis);
                const Pack to = *reinterpret_cast<const Pack *>(b + axis);
#pragma unroll
                for (int i = 0; i < PACK; i++)
                    sum = add_square(sum, from.at[i] - to.at[i]);
            }
        }
        return add_squares(sum, a, b, axis, job.dims);
    }

    // By brute force, in row order.
    template <typename Goal>
    DEVICE_INLINE void offer_all(Goal &goal) const {
        const int end = cloud.first + cloud.rows;
        for (int first = cloud.first; first < end && goal.wants({0, first}); first += WARP) {
            const int other = first + own_lane();
            goal.offer({other < end ? squared(other) : Real(NAN), other});
        }
    }

    const search_job &job;
    Cloud cloud;
    int row;
};

// Walks the tree, and takes each box's children in the goal's order. Squares are added axis by
// axis, so the first three bound the sum from below.
template <typename Real, int MOST_DIMS = POINTS_TREE_DIMS>
class TreeSource : public Query<Real> {
  public:
    using Query<Real>::job;
    using Query<Real>::cloud;

    DEVICE_INLINE TreeSource(const search_job &search, const Cloud &among, int position)
        : TreeSource(search, among,
                     static_cast<const Entry<Real> *>(search.queries.entries)[position]) {}

    DEVICE_INLINE bool is_finite() const {
        return ::is_finite(entry_) && (!has_more_axes() || all_are_finite(this->own(), job.dims));
    }

    // The squared distance to try first, given the caller's guess.
    DEVICE_INLINE Real first_reach(Real guess) const { return guess; }

    // Offers every point up to the squared distance `reach` that the goal may want.
    template <typename Goal>
    DEVICE_INLINE void offer_to(Goal &goal, Real /*reach*/) const {
        for (int first = 0; first < cloud.count(POINTS_LEVELS - 1); first += WARP)
            visit<POINTS_LEVELS - 1>(goal, first);
    }

  private:
    DEVICE_INLINE TreeSource(const search_job &search, const Cloud &among, Entry<Real> entry)
        : Query<Real>(search, among, int(entry.row)), entry_(entry) {}

    DEVICE_INLINE bool has_more_axes() const { return MOST_DIMS > 3 && job.dims > 3; }

    template <int LEVEL, typename Goal>
    DEVICE_INLINE void visit(Goal &goal, int first) const {
        const bool built = LEVEL == 0 || LEVEL < job.tree.levels;
        Neighbour<Real> best = {0, 0};
        // A level that is not built stands for one node, which holds the whole cloud.
        int turn = built ? INT_MAX : 0;
        if (built) {
            const int own = first + own_lane();
            const auto node = Node<Real>::load(
                job.tree, LEVEL, cloud.first_box(LEVEL) + min(own, cloud.count(LEVEL) - 1));
            best = {node.gap(entry_.at), node.least_row()};
            const bool exists = own < cloud.count(LEVEL) && best.row < INT_MAX;
            if (!goal.takes(exists && !has_more_axes(), node, entry_) && exists)
                turn = (goal.urgency(best) & -WARP) | own_lane();
        }
        do {
            const int next = warp_min(goal.wants(best) ? turn : INT_MAX);
            if (next == INT_MAX)
                return;
            turn = turn == next ? INT_MAX : turn;
            const int child = first + (next & (WARP - 1));
            if constexpr (LEVEL > 0)
                visit<LEVEL - 1>(goal, child * WARP);
            else
                scan(goal, child * WARP + own_lane());
        } while (built);
    }

    template <typename Goal>
    DEVICE_INLINE void scan(Goal &goal, int position) const {
        const Entry<Real> point = static_cast<const Entry<Real> *>(
            job.tree.points.entries)[unsigned(cloud.first + min(position, cloud.rows - 1))];
        Neighbour<Real> found = {squared_distance(entry_.at, point.at), int(point.row)};
        if (has_more_axes() && goal.wants(found))
            found.squared =
                add_squares(found.squared, this->own(), this->point(found.row), 3, job.dims);
        goal.offer({position < cloud.rows ? found.squared : Real(NAN), found.row});
    }

    Entry<Real> entry_;
};

// Reads the marks that marking.cu has left, and queues the points until a warp has 32.
template <typename Real>
class MarkSource : public Query<Real> {
  public:
    using Query<Real>::job;
    using Query<Real>::cloud;

    using Query<Real>::Query;

    DEVICE_INLINE bool is_finite() const { return all_are_finite(this->own(), job.dims); }

    DEVICE_INLINE Real first_reach(Real /*guess*/) const {
        return static_cast<const Real *>(job.filter.reaches)[this->row];
    }

    template <typename Goal>
    DEVICE_INLINE void offer_to(Goal &goal, Real reach) const {
        if (reach > first_reach(0))
            return this->offer_all(goal);
        __shared__ int queues[SEARCH_WARPS][2 * WARP];
        int *queue = queues[threadIdx.x / WARP];
        int queued = 0;
        const int words = 4 * int((unsigned(cloud.rows) + POINTS_STRETCH - 1) / POINTS_STRETCH);
        const uint32_t *marks = static_cast<const uint32_t *>(job.filter.marks) +
                                QueryRun::warp() * 4 * job.filter.stretches;
        const auto load = [&](int first) {
            return first + own_lane() < words ? marks[first + own_lane()] : 0;
        };
        uint32_t next = load(0);
        for (int first = 0; first < words || queued > 0; first += WARP) {
            const bool is_last = first >= words || !goal.wants({0, cloud.first + first * WARP});
            uint32_t left = is_last ? 0 : next;
            next = load(first + WARP);
            for (;;) {
                const unsigned lanes = __ballot_sync(ALL_LANES, left != 0);
                if (left)
                    queue[queued + lanes_before(lanes)] =
                        column(first + own_lane(), __ffs(int(left)) - 1);
                left &= left - 1;
                queued += count_bits(lanes);
                if (queued >= WARP || is_last)
                    queued = offer_queued(goal, queue, queued);
                if (is_last)
                    return;
                if (!lanes)
                    break;
            }
        }
    }

  private:
    // As the tensor cores deal out a stretch among four lanes.
    static DEVICE_INLINE int column(int word, int bit) {
        return word / 4 * POINTS_STRETCH + bit / 2 * 8 + word % 4 * 2 + bit % 2;
    }

    // Takes up to 32 from the end, and gives how many stay.
    template <typename Goal>
    DEVICE_INLINE int offer_queued(Goal &goal, const int *queue, int queued) const {
        const int staying = max(queued - WARP, 0);
        __syncwarp();
        const int own = staying + own_lane() < queued ? queue[staying + own_lane()] : cloud.rows;
        __syncwarp();
        const int other = cloud.first + own;
        goal.offer({own < cloud.rows ? this->squared(other) : Real(NAN), other});
        return staying;
    }
};

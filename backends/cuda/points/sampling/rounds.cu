// The whole GPU samples all clouds, many points a round and out of order.
//
// A point's standing only falls, and samples come in order of the standing that they end with. So a
// point that is beyond the reach of every point that beats it has its final standing, changes none
// of theirs, and can be picked now. Each round picks all such leaders of leaves, and then updates
// the leaves near them. Once enough picks beat all that is left, a sort puts them in order.
#include "common/row_order.cuh"
#include "common/whole_grid.cuh"
#include "points/rows.cuh"
#include "sampling.cuh"

namespace {

constexpr int THREADS = 1024;

// In `job.nearest`, a pick has its standing negated, and a point that is not finite has NaN. Points
// at 0 are never picked, since the sort leaves them in row order.
template <typename Real>
struct Leaf {
    Entry<Real> leader;
    Entry<Real> pick; // its row is the round
    Real nearest;     // the leader's; 0 if there is none
    Real unsettled;   // the best of its picks that has not been counted; 0 if there is none
    int settled;
    int cloud; // -1 for a spare leaf
};
static_assert(sizeof(Leaf<double>) <= POINTS_LEAF_BYTES);

// Of a box above the leaves, or a cloud. Its best standing may be some rounds old, and so too high.
template <typename Real>
struct Peak {
    Real height;
    int number; // a box's last round with a pick; a cloud's count of picks that beat its peak
};
static_assert(sizeof(Peak<double>) <= POINTS_NODE_BYTES);

// One warp's work on one leaf.
template <typename Real>
class Sampler {
  public:
    DEVICE_INLINE Sampler(const sampling_job &job, int64_t slot, int cloud, int round)
        : job_(job), cloud_(job.tree.points, cloud), own_(int(slot - cloud_.first_box(0))),
          round_(round) {}

    DEVICE_INLINE bool exists() const { return own_ < cloud_.count(0); }

    DEVICE_INLINE void start() const {
        const int start = job_.starts[cloud_.number];
        const Entry<Real> point = entry(own_);
        auto own = Real(NAN);
        if (wanted() > 0 && point.row == start)
            own = Real(-INFINITY);
        else if (wanted() > 0 && is_finite(point))
            own =
                fmin(squared_distance(point.at, read_point<Real>(job_.points, job_.dims, start).at),
                     Real(INFINITY));
        if (own_lane() == 0)
            leaf(own_) = {{}, {}, 0, Real(INFINITY), 0, cloud_.number};
        for (int level = 0; level < job_.tree.levels && own_lane() == 0; level++)
            if (leads(level))
                parent(level) = {Real(INFINITY), 0};
        __syncwarp();
        store(point, own);
    }

    DEVICE_INLINE void pick() const {
        const Leaf<Real> own = leaf(own_);
        if (root().number >= wanted())
            return;
        if (own_ % WARP == 0)
            refresh_peaks();
        if (own.nearest == 0 || is_held_back(own) || own_lane() > 0)
            return;
        leaf(own_).pick = {{own.leader.at[0], own.leader.at[1], own.leader.at[2]}, round_};
        for (int level = 0; level + 1 < job_.tree.levels; level++)
            parent(level).number = round_;
        *job_.last_busy_round = round_;
    }

    DEVICE_INLINE void update() const {
        const Leaf<Real> own = leaf(own_);
        const Node<Real> around = node(0, own_);
        const Real top = root().height;
        const Entry<Real> point = entry(own_);
        Real apart = nearest(own_);
        const bool picked = own.pick.row == round_;
        if (picked && point.row == own.leader.row)
            apart = -apart;
        const Real before = apart;
        walk<POINTS_LEVELS - 1>(
            0,
            [&](const Peak<Real> &above, const Node<Real> &box) {
                return int(above.number == round_) & int(box.gap(around) < own.nearest);
            },
            [&](int first) {
                const Entry<Real> pick = leaf(clamped(first, 0)).pick;
                const bool near =
                    has(first, 0) && pick.row == round_ && around.gap(pick.at) < own.nearest;
                for (unsigned left = __ballot_sync(ALL_LANES, near); left; left &= left - 1) {
                    Real at[3];
#pragma unroll
                    for (int axis = 0; axis < 3; axis++)
                        at[axis] =
                            Real(__shfl_sync(ALL_LANES, pick.at[axis], __ffs(int(left)) - 1));
                    const Real squared = squared_distance(point.at, at);
                    apart = squared < apart ? squared : apart;
                }
                return false;
            });
        if (__any_sync(ALL_LANES, picked || apart < before))
            store(point, apart);
        if (picked || own.unsettled > top)
            settle(apart, top, own.settled);
    }

  private:
    DEVICE_INLINE int wanted() const {
        return job_.sample_offsets[cloud_.number + 1] - job_.sample_offsets[cloud_.number];
    }
    DEVICE_INLINE Leaf<Real> &leaf(int i) const {
        return static_cast<Leaf<Real> *>(job_.leaves)[cloud_.first_box(0) + i];
    }
    DEVICE_INLINE Node<Real> node(int level, int i) const {
        return Node<Real>::load(job_.tree, level, cloud_.first_box(level) + i);
    }
    DEVICE_INLINE Peak<Real> &peak(int level, int i) const {
        return static_cast<Peak<Real> *>(job_.peaks[level])[cloud_.first_box(level) + i];
    }
    DEVICE_INLINE Peak<Real> &root() const {
        return static_cast<Peak<Real> *>(job_.peaks[0])[cloud_.number];
    }

    // Above this leaf's box of a level.
    DEVICE_INLINE Peak<Real> &parent(int level) const {
        return level + 1 < job_.tree.levels ? peak(level + 1, own_ >> POINTS_FAN_BITS * (level + 1))
                                            : root();
    }
    // Whether this leaf is that parent's first.
    DEVICE_INLINE bool leads(int level) const {
        return (level + 1 < job_.tree.levels ? own_ % (1 << POINTS_FAN_BITS * (level + 1))
                                             : own_) == 0;
    }

    // For this lane's among the children from `first` on. Level -1 has the points.
    DEVICE_INLINE bool has(int first, int level) const {
        return first + own_lane() < cloud_.count(level);
    }
    DEVICE_INLINE int clamped(int first, int level) const {
        return min(first + own_lane(), cloud_.count(level) - 1);
    }

    // This lane's point of a leaf.
    DEVICE_INLINE Entry<Real> entry(int leaf) const {
        return static_cast<const Entry<Real> *>(
            job_.tree.points.entries)[cloud_.first + clamped(leaf * WARP, -1)];
    }
    DEVICE_INLINE Real nearest(int leaf) const {
        return has(leaf * WARP, -1)
                   ? static_cast<Real *>(job_.nearest)[cloud_.first + leaf * WARP + own_lane()]
                   : Real(NAN);
    }

    static DEVICE_INLINE Real greatest(Real own) {
        return -warp_least(-own);
    }

    DEVICE_INLINE void store(const Entry<Real> &point, Real apart) const {
        const bool exists = has(own_ * WARP, -1);
        if (exists)
            static_cast<Real *>(job_.nearest)[cloud_.first + own_ * WARP + own_lane()] = apart;
        const Standing<Real> own = {exists && apart > 0 ? apart : 0, int(point.row)};
        if (own_lane() == winning_lane(own)) {
            leaf(own_).leader = point;
            leaf(own_).nearest = own.nearest;
        }
    }

    DEVICE_INLINE void settle(Real apart, Real top, int counted) const {
        const int settled = count_bits(__ballot_sync(ALL_LANES, -apart > top));
        const Real unsettled = greatest(apart < 0 && -apart <= top ? -apart : 0);
        if (own_lane() > 0)
            return;
        leaf(own_).settled = settled;
        leaf(own_).unsettled = unsettled;
        if (settled > counted)
            atomicAdd(&root().number, settled - counted);
    }

    // Other warps read them meanwhile, and either value is a bound.
    DEVICE_INLINE void refresh_peaks() const {
        for (int level = 0; level < job_.tree.levels && leads(level); level++) {
            const int first = own_ >> POINTS_FAN_BITS * level;
            const int end = level + 1 < job_.tree.levels ? min(first + WARP, cloud_.count(level))
                                                         : cloud_.count(level);
            Real height = 0;
            for (int i = first + own_lane(); i < end; i += WARP)
                height = fmax(height, level == 0 ? leaf(i).nearest : peak(level, i).height);
            height = greatest(height);
            if (own_lane() == 0)
                parent(level).height = height;
        }
    }

    // Gives `visit` the first of each 32 leaves whose boxes above all pass `test`, until it says
    // true.
    template <int LEVEL, typename Test, typename Visit>
    DEVICE_INLINE bool walk(int first, Test test, Visit visit) const {
        if constexpr (LEVEL == 0) {
            return visit(first);
        } else {
            const int end = LEVEL == POINTS_LEVELS - 1 ? cloud_.count(LEVEL) : first + 1;
            for (; first < end; first += WARP) {
                const int own = clamped(first, LEVEL);
                unsigned left =
                    LEVEL >= job_.tree.levels
                        ? 1
                        : __ballot_sync(ALL_LANES, test(peak(LEVEL, own), node(LEVEL, own)) &&
                                                       has(first, LEVEL));
                for (; left; left &= left - 1)
                    if (walk<LEVEL - 1>((first + __ffs(int(left)) - 1) * WARP, test, visit))
                        return true;
            }
            return false;
        }
    }

    // Whether a point that beats the leader is near enough to be changed by it.
    DEVICE_INLINE bool is_held_back(const Leaf<Real> &own) const {
        const Real(&at)[3] = own.leader.at;
        const Standing<Real> standing = {own.nearest, int(own.leader.row)};
        const auto holds = [&](const Entry<Real> &point, Real apart) {
            return int(Standing<Real>{apart, int(point.row)}.beats(standing)) &
                   int(squared_distance(point.at, at) < apart);
        };
        const auto among = [&](int first) {
            const Entry<Real> leader = leaf(clamped(first, 0)).leader;
            const Real apart = leaf(clamped(first, 0)).nearest;
            if (__any_sync(ALL_LANES, holds(leader, apart)))
                return true;
            const bool may = has(first, 0) &&
                             Standing<Real>{apart, int(leader.row)}.beats(standing) &&
                             node(0, clamped(first, 0)).gap(at) < apart;
            for (unsigned left = __ballot_sync(ALL_LANES, may); left; left &= left - 1) {
                const int other = first + __ffs(int(left)) - 1;
                if (__any_sync(ALL_LANES, holds(entry(other), nearest(other))))
                    return true;
            }
            return false;
        };
        // Most are held back by a leaf beside their own.
        const int beside = own_ & -WARP;
        return among(beside) ||
               walk<POINTS_LEVELS - 1>(
                   0,
                   [&](const Peak<Real> &above, const Node<Real> &box) {
                       const Real height = above.height;
                       return int(height >= own.nearest) & int(box.gap(at) < height);
                   },
                   [&](int first) { return first != beside && among(first); });
    }

    const sampling_job &job_;
    Cloud cloud_;
    int own_;
    int round_;
};

struct RoundsJob : sampling_job {
    int64_t slots; // of leaves
    int blocks;
};

template <typename Real>
__global__ void start_leaves(const __grid_constant__ RoundsJob job) {
    const int64_t slot = item_number() / WARP;
    if (slot >= job.slots)
        return;
    const Sampler<Real> sampler(job, slot, cloud_at(job.tree.points, slot, 0).number, 0);
    if (sampler.exists())
        sampler.start();
    else if (own_lane() == 0)
        static_cast<Leaf<Real> *>(job.leaves)[slot].cloud = -1;
    if (item_number() == 0)
        *job.last_busy_round = 0;
}

template <typename Real>
__global__ __launch_bounds__(THREADS) void run_rounds(const __grid_constant__ RoundsJob job) {
    constexpr int WARPS = THREADS / WARP;
    const int64_t first = int64_t(blockIdx.x) * WARPS + uniform_warp();
    for (int round = 1;; round++) {
        const auto for_each_leaf = [&](auto step) {
            for (int64_t slot = first; slot < job.slots; slot += int64_t(job.blocks) * WARPS) {
                const int cloud = static_cast<const Leaf<Real> *>(job.leaves)[slot].cloud;
                if (cloud >= 0)
                    step(Sampler<Real>(job, slot, cloud, round));
            }
            wait_for_grid();
        };
        for_each_leaf([](const Sampler<Real> &sampler) { sampler.pick(); });
        if (*job.last_busy_round < round)
            return;
        for_each_leaf([](const Sampler<Real> &sampler) { sampler.update(); });
    }
}

// Gives each row a number that rises with its place among its cloud's samples.
template <typename Real>
__global__ void rank_rows(const __grid_constant__ RoundsJob job) {
    const int64_t position = item_number();
    if (position >= job.tree.points.rows)
        return;
    const auto row = int(static_cast<const Entry<Real> *>(job.tree.points.entries)[position].row);
    const Real own = static_cast<const Real *>(job.nearest)[position];
    const bool starts = row == job.starts[cloud_at(job.tree.points, position, -1).number];
    using Bits = std::make_unsigned_t<Row<Real>>;
    static_cast<Bits *>(job.ranks)[row] = starts ? 0
                                          : own >= Real(-INFINITY)
                                              ? ~Bits(0) - 1 - Bits(bits_of(fabs(own)))
                                              : ~Bits(0);
}

struct RankWord {
    const uint32_t *words;
    int each;

    DEVICE_INLINE uint32_t operator()(int row) const { return words[int64_t(row) * each]; }
};

struct CloudWord {
    sorted_points points;

    DEVICE_INLINE uint32_t operator()(int row) const { return cloud_at(points, row, -1).number; }
};

__global__ void write_samples(const __grid_constant__ RoundsJob job) {
    const int64_t position = item_number();
    if (position >= job.tree.points.rows)
        return;
    const Cloud cloud = cloud_at(job.tree.points, position, -1);
    const int64_t at = job.sample_offsets[cloud.number] + position - cloud.first;
    if (at < job.sample_offsets[cloud.number + 1])
        write_number(job.index, job.index_dtype, at, job.order.sorted_values[position]);
}

template <typename Real>
cudaError_t sample(const sampling_job &given, cudaStream_t stream) {
    const sorted_points &points = given.tree.points;
    const int64_t slots = points_box_count(points.rows, points.clouds, 0);
    const auto blocks =
        int(smaller(divide_up(slots * WARP, THREADS), most_blocks_at_once(given.multiprocessors)));
    const RoundsJob job = {given, slots, blocks};
    RETURN_IF_FAILED(launch_items(start_leaves<Real>, slots * WARP, stream, job));
    RETURN_IF_FAILED(launch_at_once(run_rounds<Real>, blocks, THREADS, stream, job));
    RETURN_IF_FAILED(launch_items(rank_rows<Real>, points.rows, stream, job));
    RowOrder order(job.order, stream);
    constexpr int WORDS = sizeof(Real) / 4;
    for (int word = 0; word < WORDS; word++)
        RETURN_IF_FAILED(
            order.sort_by(RankWord{static_cast<const uint32_t *>(job.ranks) + word, WORDS}));
    if (points.clouds > 1)
        RETURN_IF_FAILED(order.sort_by(CloudWord{points}, log2_up(points.clouds)));
    return launch_items(write_samples, points.rows, stream, job);
}

} // namespace

cudaError_t points_sample_in_rounds(const sampling_job *job, cudaStream_t stream) {
    return (job->tree.is_double ? sample<double> : sample<float>)(*job, stream);
}

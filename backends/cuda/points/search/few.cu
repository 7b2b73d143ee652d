// For a few neighbours in up to three dimensions. A warp takes 32 queries that are neighbours on
// the curve, and walks the tree for them together.
#include "points/curve.cuh"
#include "rescaled.cuh"
#include "short_list.cuh"

namespace {

constexpr int THREADS = 64;

// A warp's shared memory.
template <typename Real>
struct Desk {
    static constexpr int DEPTH = 8;
    static constexpr int PATIENCE = 24; // more marks in a lane would leave its bar too stale
    Entry<Real> leaf[WARP];
    // Each lane's stack of leaves, with a bit for each point that it has yet to offer to its list.
    int firsts[DEPTH][WARP];
    unsigned marks[DEPTH][WARP];
};

template <typename Real, typename List>
class Search {
  public:
    DEVICE_INLINE Search(const search_job &job, const Cloud &cloud, const Entry<Real> &query,
                         Desk<Real> &desk)
        : job_(job), cloud_(cloud), query_(query), around_(warp_node(node_of(query))),
          active_(is_finite(query)),
          entries_(static_cast<const Entry<Real> *>(job.tree.points.entries) + cloud.first),
          desk_(desk), list_(job) {}

    // The points beside `position` on the curve give a first radius, whatever the other lanes'.
    DEVICE_INLINE void seed(int position) {
        const int half = int(job_.k < cloud_.rows / 2 ? job_.k : cloud_.rows / 2);
        seen_count_ = 2 * half;
        first_seen_ = max(0, min(position - half, cloud_.rows - seen_count_));
        for (int i = 0; i < seen_count_; i++)
            offer(entries_[first_seen_ + i]);
    }

    // The up to 32 boxes of a level from `first` on.
    template <int LEVEL>
    DEVICE_INLINE void visit(int first) {
        const unsigned slot = cloud_.first_box(LEVEL) + first;
        const bool built = LEVEL == 0 || LEVEL < job_.tree.levels;
        for (int turn = built             ? turn_of(LEVEL, slot, cloud_.count(LEVEL) - first)
                        : own_lane() == 0 ? 0
                                          : INT_MAX;
             ;) {
            const int next = warp_min(turn);
            if (next == INT_MAX)
                return;
            turn = turn == next ? INT_MAX : turn;
            const int child = next & (WARP - 1);
            if (built && !may_improve(Node<Real>::load(job_.tree, LEVEL, slot + child)))
                continue;
            if constexpr (LEVEL > 0)
                visit<LEVEL - 1>((first + child) * WARP);
            else
                scan((first + child) * WARP);
        }
    }

    // An insertion costs the same for one lane as for all, so lanes save theirs up.
    DEVICE_INLINE void offer_marked() {
        unsigned marks = 0;
        int first = 0;
        for (; marked_ > 0; marked_--) {
            if (marks == 0) {
                stacked_--;
                marks = desk_.marks[stacked_][own_lane()];
                first = desk_.firsts[stacked_][own_lane()];
            }
            offer(entries_[first + __ffs(int(marks)) - 1]);
            marks &= marks - 1;
        }
    }

    DEVICE_INLINE void finish(Handover<Real> &handover) {
        const bool doubt = list_.may_be_out_of_range(job_.own_points ? int(query_.row) : -1);
        list_.store(job_, int(query_.row), handover);
        const StoredNeighbours<Real> stored(job_, cloud_, int(query_.row));
        if (doubt && active_ && stored.are_wrong())
            stored.redo();
    }

  private:
    // At least the greatest squared distance that any lane still takes.
    DEVICE_INLINE Real warp_reach() const {
        const Real own = active_ ? fmax(list_.worst().squared, Real(0)) : 0;
        if constexpr (sizeof(Real) == 4)
            return __int_as_float(warp_max(__float_as_int(own)));
        else
            return __longlong_as_double(int64_t(warp_max(__double2hiint(own))) << 32 | 0xffffffff);
    }

    // When to visit this lane's node: the nearest first, or never.
    DEVICE_INLINE int turn_of(int level, unsigned slot, int count) const {
        const Real reach = warp_reach();
        if (own_lane() >= count)
            return INT_MAX;
        const Real gap = Node<Real>::load(job_.tree, level, slot + own_lane()).gap(around_);
        return gap <= reach ? (high_word(gap) & -WARP) | own_lane() : INT_MAX;
    }

    // With the least row, equal points do not all have to be seen.
    DEVICE_INLINE bool may_improve(const Node<Real> &node) const {
        const Neighbour<Real> best = {node.gap(query_.at), node.least_row()};
        return __any_sync(ALL_LANES, active_ && best < list_.worst());
    }

    DEVICE_INLINE void offer(const Entry<Real> &point) {
        const Neighbour<Real> neighbour = {squared_distance(query_.at, point.at), int(point.row)};
        if (neighbour.squared >= 0 && neighbour < list_.worst() &&
            (job_.include_self || point.row != query_.row))
            list_.insert(neighbour);
    }

    // The bits of a leaf's points before `position`.
    static DEVICE_INLINE unsigned before(int position) {
        return unsigned((uint64_t(1) << max(0, min(position, WARP))) - 1);
    }

    // Marks by the sign of a fused sum, with a margin for how that rounds.
    DEVICE_INLINE void scan(int first) {
        using Scale = Scales<Real>;
        __syncwarp();
        desk_.leaf[own_lane()] = entries_[min(first + own_lane(), cloud_.rows - 1)];
        __syncwarp();
        const Real bar = list_.worst().squared * (1 + 8 * Scale::EPSILON) + Scale::LEAST_NORMAL;
        unsigned marks = 0;
#pragma unroll
        for (int i = WARP - 1; i >= 0; i--) {
            const Entry<Real> point = desk_.leaf[i];
            Real excess = -bar;
#pragma unroll
            for (int axis = 0; axis < 3; axis++)
                excess =
                    fma(query_.at[axis] - point.at[axis], query_.at[axis] - point.at[axis], excess);
            marks = __funnelshift_l(unsigned(high_word(excess)), marks, 1);
        }
        const unsigned seen =
            before(first_seen_ + seen_count_ - first) & ~before(first_seen_ - first);
        marks &= active_ ? before(cloud_.rows - first) & ~seen : 0;
        if (marks) {
            desk_.marks[stacked_][own_lane()] = marks;
            desk_.firsts[stacked_++][own_lane()] = first;
            marked_ += count_bits(marks);
        }
        if (__any_sync(ALL_LANES, stacked_ == Desk<Real>::DEPTH || marked_ >= Desk<Real>::PATIENCE))
            offer_marked();
    }

    const search_job &job_;
    Cloud cloud_;
    Entry<Real> query_;
    Node<Real> around_;
    bool active_;
    const Entry<Real> *entries_;
    Desk<Real> &desk_;
    int stacked_ = 0;
    int marked_ = 0; // in all of the stack
    int first_seen_ = 0;
    int seen_count_ = 0;
    List list_;
};

template <typename Real, typename List>
__global__ __launch_bounds__(THREADS, sizeof(Real) == 4
                                          ? 12
                                          : 6) void search(const __grid_constant__ search_job job) {
    __shared__ union {
        Desk<Real> desk;
        Handover<Real> handover;
    } rooms[THREADS / WARP];
    auto &room = rooms[threadIdx.x / WARP];
    const int64_t slot = (int64_t(blockIdx.x) * THREADS + threadIdx.x) / WARP;
    const Cloud queries = cloud_at(job.queries, slot, 0);
    if (slot - queries.first_box(0) >= queries.count(0))
        return;
    const int own = int(slot - queries.first_box(0)) * WARP + int(threadIdx.x % WARP);
    const bool exists = own < queries.rows;
    const Entry<Real> query =
        exists ? static_cast<const Entry<Real> *>(job.queries.entries)[queries.first + own]
               : Entry<Real>{{Real(NAN), 0, 0}, -1};

    const Cloud cloud(job.tree.points, queries.number);
    Search<Real, List> walk(job, cloud, query, room.desk);
    const auto *entries = static_cast<const Entry<Real> *>(job.tree.points.entries) + cloud.first;
    const auto less = [](const Entry<Real> &a, const Entry<Real> &b) { return comes_before(a, b); };
    if (exists && job.tree.points.on_curve)
        walk.seed(job.own_points ? own : count_below(entries, cloud.rows, query, less));
    for (int first = 0; first < cloud.count(POINTS_LEVELS - 1); first += WARP)
        walk.template visit<POINTS_LEVELS - 1>(first);
    walk.offer_marked();
    walk.finish(room.handover);
}

using SearchKernel = void (*)(search_job);

template <typename Real>
SearchKernel choose_kernel(int64_t k) {
    return k <= 8 ? search<Real, ShortList<Real, 8>> : search<Real, ShortList<Real, 16>>;
}

} // namespace

cudaError_t points_search_few(const search_job *job, cudaStream_t stream) {
    const int64_t warps = points_box_count(job->queries.rows, job->queries.clouds, 0);
    return launch(job->tree.is_double ? choose_kernel<double>(job->k)
                                      : choose_kernel<float>(job->k),
                  divide_up(warps * WARP, THREADS), THREADS, stream, *job);
}

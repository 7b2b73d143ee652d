// A warp takes 32 queries that are neighbours on the curve, and walks the tree for them together.
#include "curve.cuh"
#include "nearest.cuh"

namespace {

constexpr int THREADS = 64;

template <typename Real, typename List>
class Search {
  public:
    DEVICE_INLINE Search(const search_job &job, const Cloud &cloud, const Entry<Real> &query,
                         int64_t start, Entry<Real> *leaf)
        : job_(job), cloud_(cloud), query_(query), around_(warp_box(box_of(query))),
          active_(is_finite(query)),
          entries_(static_cast<const Entry<Real> *>(job.tree.points.entries) + cloud.first),
          leaf_(leaf), list_(job, start) {}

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
        const Box<Real> *boxes = static_cast<const Box<Real> *>(job_.tree.boxes[LEVEL]) +
                                 cloud_.first_box(LEVEL) + first;
        const bool built = LEVEL == 0 || LEVEL < job_.tree.levels;
        for (unsigned left = built ? within_reach(boxes, cloud_.count(LEVEL) - first) : 1; left;
             left &= left - 1) {
            const int child = __ffs(int(left)) - 1;
            if (built && !may_improve(boxes[child]))
                continue;
            if constexpr (LEVEL > 0)
                visit<LEVEL - 1>((first + child) * WARP);
            else
                scan((first + child) * WARP);
        }
    }

    DEVICE_INLINE void finish(int64_t start) {
        const bool doubt = list_.may_be_out_of_range(job_.own_points ? int(query_.row) : -1);
        list_.finish(job_, start);
        const StoredNeighbours<Real> stored(job_, cloud_, query_, start);
        if (doubt && active_ && stored.are_wrong())
            stored.redo();
    }

  private:
    DEVICE_INLINE static int lane() { return int(threadIdx.x) % WARP; }

    // At least the greatest squared distance that any lane still takes.
    DEVICE_INLINE Real warp_reach() const {
        const Real own = active_ ? fmax(list_.worst().squared, Real(0)) : 0;
        if constexpr (sizeof(Real) == 4)
            return __int_as_float(warp_max(__float_as_int(own)));
        else
            return __longlong_as_double(int64_t(warp_max(__double2hiint(own))) << 32 | 0xffffffff);
    }

    DEVICE_INLINE unsigned within_reach(const Box<Real> *boxes, int count) const {
        const Real reach = warp_reach();
        const Box<Real> &own = boxes[lane()];
        return __ballot_sync(
            ALL_LANES,
            lane() < count && squared_gap(own.low, own.high, around_.low, around_.high) <= reach);
    }

    // With the least row, equal points do not all have to be seen.
    DEVICE_INLINE bool may_improve(Box<Real> box) const {
        const Neighbour<Real> best = {squared_gap(box.low, box.high, query_.at, query_.at),
                                      int(box.least_row)};
        return __any_sync(ALL_LANES, active_ && best < list_.worst());
    }

    DEVICE_INLINE void offer(const Entry<Real> &point) {
        const Neighbour<Real> neighbour = {squared_distance(query_.at, point.at), int(point.row)};
        if (neighbour.squared >= 0 && neighbour < list_.worst() &&
            (job_.include_self || point.row != query_.row))
            list_.insert(job_, neighbour);
    }

    // Lanes first mark their candidates, so that they then insert at the same time.
    DEVICE_INLINE void scan(int first) {
        __syncwarp();
        leaf_[lane()] = lane() < cloud_.rows - first ? entries_[first + lane()]
                                                     : Entry<Real>{{Real(NAN), 0, 0}, 0};
        __syncwarp();
        unsigned marked = 0;
#pragma unroll
        for (int i = 0; i < WARP; i++) {
            const bool unseen =
                unsigned(first - first_seen_) + unsigned(i) >= unsigned(seen_count_);
            const bool near = squared_distance(query_.at, leaf_[i].at) <= list_.worst().squared;
            marked |= (unsigned(unseen) & unsigned(near)) << i;
        }
        for (; marked; marked &= marked - 1)
            offer(leaf_[__ffs(int(marked)) - 1]);
    }

    const search_job &job_;
    Cloud cloud_;
    Entry<Real> query_;
    Box<Real> around_;
    bool active_;
    const Entry<Real> *entries_;
    Entry<Real> *leaf_;
    int first_seen_ = 0;
    int seen_count_ = 0;
    List list_;
};

template <typename Real, typename List>
__global__ __launch_bounds__(THREADS) void search(const __grid_constant__ search_job job) {
    __shared__ Entry<Real> leaves[THREADS / WARP][WARP];
    const int64_t slot = (int64_t(blockIdx.x) * THREADS + threadIdx.x) / WARP;
    const Cloud queries = cloud_at(job.queries, slot, 0);
    if (slot - queries.first_box(0) >= queries.count(0))
        return;
    const int own = int(slot - queries.first_box(0)) * WARP + int(threadIdx.x % WARP);
    const bool exists = own < queries.rows;
    const Entry<Real> query =
        exists ? static_cast<const Entry<Real> *>(job.queries.entries)[queries.first + own]
               : Entry<Real>{{Real(NAN), 0, 0}, -1};
    const int64_t start = exists ? query.row * job.k : -1;

    const Cloud cloud(job.tree.points, queries.number);
    Search<Real, List> walk(job, cloud, query, start, leaves[threadIdx.x / WARP]);
    const auto *entries = static_cast<const Entry<Real> *>(job.tree.points.entries) + cloud.first;
    const auto less = [](const Entry<Real> &a, const Entry<Real> &b) { return comes_before(a, b); };
    if (exists && job.tree.points.on_curve)
        walk.seed(job.own_points ? own : count_below(entries, cloud.rows, query, less));
    for (int first = 0; first < cloud.count(POINTS_LEVELS - 1); first += WARP)
        walk.template visit<POINTS_LEVELS - 1>(first);
    if (exists)
        walk.finish(start);
}

using SearchKernel = void (*)(search_job);

template <typename Real>
SearchKernel choose_kernel(int64_t k) {
    if (k <= 8)
        return search<Real, ShortList<Real, 8>>;
    if (k <= 16)
        return search<Real, ShortList<Real, 16>>;
    return k <= 32 ? search<Real, ShortList<Real, 32>> : search<Real, LongList<Real>>;
}

} // namespace

cudaError_t points_launch_search(const search_job *job, cudaStream_t stream) {
    const int64_t warps = points_box_count(job->queries.rows, job->queries.clouds, 0);
    return launch(job->tree.is_double ? choose_kernel<double>(job->k)
                                      : choose_kernel<float>(job->k),
                  divide_up(warps * WARP, THREADS), THREADS, stream, *job);
}

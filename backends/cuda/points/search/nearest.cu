// The k nearest, for any k and any dimensions, with a warp for each query.
//
// A query first tries a guess at its k-th distance, so that it mostly sorts once, and little more
// than k. A guess that falls short costs a second search, and changes no result.
#include "rescaled.cuh"
#include "selection.cuh"
#include "sources.cuh"

namespace {

// A short selection holds all k. A long one is filled as often as it takes.
constexpr int SHORT = 128;
constexpr int LONG = 512;

// The nearest of those that come after a given neighbour.
template <typename Real, int CAPACITY>
struct Nearest {
    Selection<Neighbour<Real>, CAPACITY> kept;
    Neighbour<Real> after;
    int left_out;

    DEVICE_INLINE bool wants(Neighbour<Real> best) const { return best < kept.bar(); }

    static DEVICE_INLINE int urgency(Neighbour<Real> best) { return high_word(best.squared); }

    static DEVICE_INLINE bool takes(bool, const Node<Real> &, const Entry<Real> &) { return false; }

    DEVICE_INLINE void offer(Neighbour<Real> found) {
        const bool is_new =
            CAPACITY == SHORT ? found.squared >= 0 : int(found.squared >= 0) & int(after < found);
        kept.add(int(is_new) & int(found.row != left_out), found);
    }
};

// Whether a neighbour is missing only because its squared distance overflowed.
template <typename Real>
DEVICE_INLINE bool has_far_points(const Query<Real> &query) {
    bool far = false;
    for (int i = own_lane(); i < query.cloud.rows; i += WARP)
        far |= query.apart(query.cloud.first + i).range == Range::FAR;
    return __any_sync(ALL_LANES, far);
}

// A running mean, which starts afresh where the density jumps.
template <typename Real>
DEVICE_INLINE Real follow(Real mean, Real next) {
    return next < 3 * mean && mean < 3 * next ? mean + (next - mean) / 4 : next;
}

// Finds and stores the neighbours. `typical` is what the last of a first selection had lately as
// its squared distance, and the result is its next value.
template <typename Real, int CAPACITY, typename Source>
DEVICE_INLINE Real find_nearest(const Source &query, Neighbour<Real> *room, Real typical) {
    using Goal = Nearest<Real, CAPACITY>;
    constexpr int MOST = decltype(Goal::kept)::MOST;
    const search_job &job = query.job;
    const auto limit = Real(job.squared_limit);
    const int others = query.cloud.rows - int(!job.include_self);
    const int expected = limit >= 0 && query.is_finite() ? int(job.k < others ? job.k : others) : 0;
    const int64_t start = query.row * job.k;
    const Real margin = job.margin;
    Real reach = fmin(query.first_reach(typical * margin), limit);
    Neighbour<Real> last = {-1, 0};
    bool too_close = false;
    int done = 0;
    while (done < expected) {
        const int wanted = min(expected - done, MOST);
        Goal goal = {{room, wanted, {reach, INT_MAX}}, last, query.left_out()};
        query.offer_to(goal, reach);
        if (goal.kept.count() < wanted && reach < limit) {
            reach = limit;
            continue;
        }
        goal.kept.sort();
        for (int i = own_lane(); i < goal.kept.count(); i += WARP) {
            const Neighbour<Real> found = goal.kept[i];
            store_neighbour(job, start + done + i, found);
            if (found.squared <= Scales<Real>::LEAST_NORMAL &&
                !(job.own_points && found.row == query.row))
                too_close |= query.apart(found.row).squared > 0;
        }
        last = goal.kept.bar();
        typical = done == 0 ? follow(typical, last.squared) : typical;
        done += goal.kept.count();
        if (CAPACITY == SHORT || goal.kept.count() < wanted || done == expected)
            break;
        const Real growth = Real(min(expected - done, MOST)) / Real(done);
        reach = fmin(query.first_reach(last.squared * (margin + growth)), limit);
    }
    for (int64_t i = int64_t(done) + own_lane(); i < job.k; i += WARP)
        store_neighbour<Real>(job, start + i, {0, INT_MAX});
    if (__any_sync(ALL_LANES, too_close) ||
        (done < expected && limit == Scales<Real>::GREATEST && has_far_points(query))) {
        __syncwarp();
        if (own_lane() == 0)
            StoredNeighbours<Real>(job, query.cloud, query.row).redo();
    }
    return typical;
}

// Further warps gain more than a few spills cost.
template <typename Real, int CAPACITY>
constexpr int LEAST_BLOCKS = sizeof(Real) == 8   ? (CAPACITY == SHORT ? 6 : 3)
                             : CAPACITY == SHORT ? 10
                                                 : 8;

template <typename Real, int CAPACITY, typename Source>
__global__ __launch_bounds__(SEARCH_THREADS, LEAST_BLOCKS<Real, CAPACITY>) void nearest(
    const __grid_constant__ search_job job) {
    __shared__ Neighbour<Real> rooms[SEARCH_WARPS][CAPACITY];
    const QueryRun run(job);
    const Cloud cloud(job.tree.points, run.queries.number);
    auto typical = Real(INFINITY);
    for (int position = run.first; position < run.end; position++)
        typical = find_nearest<Real, CAPACITY>(Source(job, cloud, position), rooms[uniform_warp()],
                                               typical);
}

template <typename Real>
auto choose_kernel(const search_job &job) {
    if (job.dims > POINTS_TREE_DIMS)
        return nearest<Real, LONG, MarkSource<Real>>;
    return job.k <= SHORT / 2 && job.dims <= 3 ? nearest<Real, SHORT, TreeSource<Real, 3>>
                                               : nearest<Real, LONG, TreeSource<Real>>;
}

} // namespace

cudaError_t points_search_nearest(const search_job *job, cudaStream_t stream) {
    return launch(job->tree.is_double ? choose_kernel<double>(*job) : choose_kernel<float>(*job),
                  QueryRun::blocks(*job), SEARCH_THREADS, stream, *job);
}

// The points inside a radius, in row order, with a warp for each query.
#include "common/pairs.cuh"
#include "selection.cuh"
#include "sources.cuh"

namespace {

constexpr int CAPACITY = 512;
using Rows = Selection<int, CAPACITY>;

// What the goals share.
template <typename Real>
class Ball {
    using Scale = Scales<Real>;

  public:
    DEVICE_INLINE explicit Ball(const Query<Real> &query)
        : query_(query), limit_(Real(query.job.squared_limit)),
          reach_(limit_ == Scale::GREATEST ? Real(INFINITY) : limit_),
          is_tiny_(query.job.max_distance < 2 * Scale::LEAST_ROOT) {}

    DEVICE_INLINE Real reach() const { return reach_; }

    DEVICE_INLINE bool holds(Neighbour<Real> found) const {
        if (!(found.squared <= reach_))
            return false;
        const bool in_range =
            found.squared > Scale::LEAST_NORMAL ? found.squared <= limit_ : !is_tiny_;
        return in_range || query_.apart(found.row).is_below(query_.job.max_distance);
    }

    DEVICE_INLINE bool holds(const Box<Real> &box, const Entry<Real> &centre) const {
        // With its sides swapped, a box's gap is that of its farthest corner.
        return !is_tiny_ && squared_gap(box.high, box.low, centre.at, centre.at) <= limit_;
    }

    DEVICE_INLINE bool lists(Neighbour<Real> found) const {
        return found.row != query_.left_out() && holds(found);
    }

    static DEVICE_INLINE int urgency(Neighbour<Real> best) { return best.row; }
    static DEVICE_INLINE bool takes(bool, const Node<Real> &, const Entry<Real> &) { return false; }

  private:
    const Query<Real> &query_;
    Real limit_;
    Real reach_;
    bool is_tiny_;
};

// It counts the query's own row too.
template <typename Real>
struct Counting : Ball<Real> {
    int enough;
    int count;

    DEVICE_INLINE bool wants(Neighbour<Real> best) const {
        return best.squared <= this->reach() && count < enough;
    }
    DEVICE_INLINE bool takes(bool may, const Node<Real> &node, const Entry<Real> &centre) {
        const Box<Real> box = node.whole();
        const bool whole = may && this->holds(box, centre);
        count += warp_sum(whole ? int(box.count) : 0);
        return whole;
    }
    DEVICE_INLINE void offer(Neighbour<Real> found) {
        count += count_bits(__ballot_sync(ALL_LANES, this->holds(found)));
    }
};

// The lowest rows after a given one.
template <typename Real>
struct FirstRows : Ball<Real> {
    Rows kept;
    int after;

    DEVICE_INLINE bool wants(Neighbour<Real> best) const {
        return best.squared <= this->reach() && best.row < kept.bar();
    }
    DEVICE_INLINE void offer(Neighbour<Real> found) {
        kept.add(found.row > after && this->lists(found), found.row);
    }
};

// A query's part of the outputs.
struct Slots {
    const search_job &job;
    int64_t start;
    int room;

    DEVICE_INLINE int row(int64_t i) const {
        return int(read_number(job.index, job.index_dtype, start + i));
    }
    DEVICE_INLINE void set_row(int64_t i, int row) const {
        if (i < room)
            write_number(job.index, job.index_dtype, start + i, row);
    }

    // The network of WarpSort, on all of them in place.
    DEVICE_INLINE void sort() const {
        for (int64_t size = 2; size / 2 < room; size *= 2) {
            for (int64_t half = size / 2; half > 0; half /= 2) {
                __syncwarp();
                for (int64_t pair = own_lane(); 2 * (pair & -half) < room; pair += WARP) {
                    const int64_t low = pair + (pair & -half);
                    const int64_t high = low ^ (half == size / 2 ? size - 1 : half);
                    if (high >= room)
                        continue;
                    const int first = row(low);
                    const int second = row(high);
                    set_row(low, min(first, second));
                    set_row(high, max(first, second));
                }
            }
        }
    }
};

// Rows in the order that they come.
template <typename Real>
struct Appending : Ball<Real> {
    Slots slots;
    int enough;
    int count;

    DEVICE_INLINE bool wants(Neighbour<Real> best) const {
        return best.squared <= this->reach() && count < enough;
    }
    DEVICE_INLINE void offer(Neighbour<Real> found) {
        const bool listed = this->lists(found);
        const unsigned lanes = __ballot_sync(ALL_LANES, listed);
        if (listed)
            slots.set_row(count + lanes_before(lanes), found.row);
        count = min(count + count_bits(lanes), enough);
    }
};

DEVICE_INLINE int at_most(int64_t number, int limit) {
    return number < limit ? int(number) : limit;
}

template <typename Real, typename Source>
__global__ __launch_bounds__(SEARCH_THREADS) void count(const __grid_constant__ search_job job) {
    const QueryRun run(job);
    const Cloud cloud(job.tree.points, run.queries.number);
    const int own_row = int(!job.include_self);
    for (int position = run.first; position < run.end; position++) {
        const Source query(job, cloud, position);
        Counting<Real> goal = {Ball<Real>(query), at_most(job.k + own_row, cloud.rows), 0};
        if (query.is_finite())
            query.offer_to(goal, goal.reach());
        if (own_lane() == 0)
            job.offsets[query.row + 1] = at_most(job.k, max(goal.count - own_row, 0));
    }
}

// Stores up to `enough` rows in order, as far as there is room, and says how many it found.
template <typename Real, typename Source>
DEVICE_INLINE int find_rows(const Source &query, Slots slots, int enough, int *room) {
    const Ball<Real> ball(query);
    // A list that is so long pays for looking at every point, which leaves nothing to sort.
    const bool is_dense = query.job.kind == SEARCH_LIST && slots.room > Rows::MOST &&
                          slots.room > query.cloud.rows / 64;
    if (is_dense || (slots.room > Rows::MOST && slots.room < enough)) {
        Appending<Real> goal = {ball, slots, enough, 0};
        if (is_dense)
            query.offer_all(goal);
        else
            query.offer_to(goal, ball.reach());
        if (!is_dense && goal.count == slots.room)
            slots.sort();
        return goal.count;
    }
    int done = 0;
    for (int after = -1; done < enough;) {
        const int wanted = min(enough - done, Rows::MOST);
        FirstRows<Real> goal = {ball, {room, wanted, INT_MAX}, after};
        query.offer_to(goal, ball.reach());
        goal.kept.sort();
        for (int i = own_lane(); i < goal.kept.count(); i += WARP)
            slots.set_row(done + i, goal.kept[i]);
        done += goal.kept.count();
        after = goal.kept.bar();
        if (goal.kept.count() < wanted)
            break;
    }
    return done;
}

template <typename Real, typename Source>
__global__ __launch_bounds__(SEARCH_THREADS,
                             32 / sizeof(Real)) void list(const __grid_constant__ search_job job) {
    __shared__ int rooms[SEARCH_WARPS][CAPACITY];
    const QueryRun run(job);
    const Cloud cloud(job.tree.points, run.queries.number);
    const bool is_ragged = job.kind == SEARCH_LIST;
    const auto range_of = [&](int row) {
        return PairRange(job.offsets, job.total, row, job.queries.rows);
    };
    for (int position = run.first; position < run.end; position++) {
        const Source query(job, cloud, position);
        Slots slots = {job, query.row * job.k, at_most(job.k, cloud.rows)};
        if (is_ragged) {
            const PairRange range = range_of(query.row);
            slots.start = range.start;
            slots.room = range.sound ? at_most(range.promised, slots.room) : 0;
        }
        // One more than there is room for shows that the offsets are wrong.
        const int enough = at_most(job.k, min(slots.room + 1, cloud.rows));
        const int found =
            query.is_finite() ? find_rows<Real>(query, slots, enough, rooms[uniform_warp()]) : 0;
        __syncwarp();
        for (int i = own_lane(); i < min(found, slots.room); i += WARP)
            static_cast<Real *>(job.distance)[slots.start + i] =
                query.apart(slots.row(i)).distance();
        for (int64_t i = int64_t(found) + own_lane(); !is_ragged && i < job.k; i += WARP)
            store_neighbour<Real>(job, slots.start + i, {0, INT_MAX});
        if (is_ragged && own_lane() == 0) {
            range_of(query.row).expect(found, query.row, job.faults);
            if (query.row + 1 == job.queries.rows)
                range_of(query.row + 1).expect(0, query.row + 1, job.faults);
        }
    }
}

template <typename Real>
auto choose_kernel(const search_job &job) {
    const bool counts = job.kind == SEARCH_COUNT;
    if (job.dims > POINTS_TREE_DIMS)
        return counts ? count<Real, MarkSource<Real>> : list<Real, MarkSource<Real>>;
    return counts ? count<Real, TreeSource<Real>> : list<Real, TreeSource<Real>>;
}

} // namespace

cudaError_t points_search_within(const search_job *job, cudaStream_t stream) {
    return launch(job->tree.is_double ? choose_kernel<double>(*job) : choose_kernel<float>(*job),
                  QueryRun::blocks(*job), SEARCH_THREADS, stream, *job);
}

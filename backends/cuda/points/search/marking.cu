// Marks, by products on the tensor cores, every point that may be within a query's reach. The
// written formula then judges only those.
//
// Narrowing moves rows a and b by their slips, so within a reach R the narrowed rows are at most
// R + slip(a) + slip(b) apart. Written out, that is a.b + term(b) >= bar(a).
//
// For the k nearest, a first pass keeps the best product in each of many groups of points. The k-th
// best of those gives the reach. It is only a guess: a query that finds fewer looks at all points.
#include "common/halves.cuh"
#include "narrowed.cuh"
#include "sources.cuh"

namespace {

constexpr int COLUMNS = POINTS_STRETCH / 2; // of a tile
constexpr int GROUPS = COLUMNS / 2;         // of a strand

// A warp's products of 32 queries and 64 points. With g = lane / 4 and t = lane % 4, a lane has
// at(i, j) for query g + 8 i and point 8 (j / 2) + 2 t + j % 2.
class Tile {
  public:
    static constexpr int ROWS = 4;
    static constexpr int EACH = COLUMNS / 4;

    // Points from `end` on are another cloud's.
    DEVICE_INLINE Tile(const search_job &job, int query, int point, int end) {
#pragma unroll
        for (int j = 0; j < EACH; j++) {
            const int own = point + j / 2 * 8 + own_lane() % 4 * 2 + j % 2;
            const float term = own < end ? job.filter.points.terms[own] : -INFINITY;
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                at(i, j) = term;
        }
        // A lane's 8 coordinates take the same places in both factors, so their order is free.
        const auto *queries =
            static_cast<const uint4 *>(job.filter.queries.halves) + int64_t(query) * 4 + own_lane();
        const auto *points =
            static_cast<const uint4 *>(job.filter.points.halves) + int64_t(point) * 4 + own_lane();
        for (int axis = 0; axis < job.dims; axis += CHUNK) {
            uint4 a[ROWS];
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                a[i] = __ldg(&queries[int64_t(i) * WARP]);
#pragma unroll
            for (int n = 0; n < COLUMNS / 8; n++) {
                const uint4 b = __ldg(&points[int64_t(n) * WARP]);
#pragma unroll
                for (int i = 0; i < ROWS; i += 2) {
                    multiply_halves(sums_[i / 2][n], {a[i].x, a[i + 1].x, a[i].y, a[i + 1].y}, b.x,
                                    b.y);
                    multiply_halves(sums_[i / 2][n], {a[i].z, a[i + 1].z, a[i].w, a[i + 1].w}, b.z,
                                    b.w);
                }
            }
            queries += 4 * (int64_t(job.queries.rows) + POINTS_STRETCH);
            points += 4 * (int64_t(job.tree.points.rows) + POINTS_STRETCH);
        }
    }

    DEVICE_INLINE float &at(int i, int j) {
        return sums_[i / 2][j / 2][i % 2 * 2 + j % 2];
    }

  private:
    float sums_[ROWS / 2][COLUMNS / 8][4];
};

// A warp has a leaf of queries, and every so-many-th stretch of their cloud. The warps of a block
// have the same stretches, which they share through the cache.
struct Strand {
    int number;
    int64_t place; // of its first query in the batch
    QueryRun run;
    Cloud cloud;

    DEVICE_INLINE explicit Strand(const search_job &job)
        : number(int(blockIdx.x) / blocks_each(job)),
          place((int64_t(int(blockIdx.x) % blocks_each(job)) * SEARCH_WARPS + uniform_warp()) *
                WARP),
          run(job, place, WARP), cloud(job.tree.points, run.queries.number) {}

    static __host__ DEVICE_INLINE int blocks_each(const search_job &job) {
        return (job.leaves + SEARCH_WARPS - 1) / SEARCH_WARPS;
    }

    DEVICE_INLINE bool has(int64_t stretch) const { return stretch * POINTS_STRETCH < cloud.rows; }

    DEVICE_INLINE Tile tile(const search_job &job, int stretch, int half) const {
        return {job, run.first, cloud.first + stretch * POINTS_STRETCH + half * COLUMNS,
                cloud.first + cloud.rows};
    }

    // Within the leaf, for a tile's i.
    static DEVICE_INLINE int query(int i) { return own_lane() / 4 + 8 * i; }
};

__global__
__launch_bounds__(SEARCH_THREADS) void find_best(const __grid_constant__ search_job job) {
    const Strand strand(job);
    if (strand.run.first == strand.run.end)
        return;
    float best[Tile::ROWS][GROUPS / 4];
#pragma unroll
    for (auto &row : best)
#pragma unroll
        for (float &product : row)
            product = -INFINITY;
    // In a large cloud, four times the candidates cost less than the products that this saves.
    const int step = job.filter.strands * (strand.cloud.rows / 2048 > job.k ? 4 : 1);
    for (int stretch = strand.number * (step / job.filter.strands); strand.has(stretch);
         stretch += step) {
#pragma unroll 1
        for (int half = 0; half < 2; half++) {
            Tile tile = strand.tile(job, stretch, half);
#pragma unroll
            for (int i = 0; i < Tile::ROWS; i++)
#pragma unroll
                for (int j = 0; j < Tile::EACH; j++)
                    best[i][j % (GROUPS / 4)] = fmaxf(best[i][j % (GROUPS / 4)], tile.at(i, j));
        }
    }
#pragma unroll
    for (int i = 0; i < Tile::ROWS; i++) {
        auto *own = static_cast<float4 *>(job.filter.marks) +
                    ((strand.place + Strand::query(i)) * job.filter.strands + strand.number) *
                        (GROUPS / 4) +
                    own_lane() % 4;
        own[0] = {best[i][0], best[i][1], best[i][2], best[i][3]};
        own[4] = {best[i][4], best[i][5], best[i][6], best[i][7]};
    }
}

// By a warp, bit by bit. It is NaN or -infinity if there are fewer.
DEVICE_INLINE float kth_greatest(const float *numbers, int count, int64_t k) {
    unsigned found = 0;
    for (unsigned bit = 1U << 31; bit > 0; bit /= 2) {
        const int tried = int((found | bit) ^ 1U << 31);
        int reaching = 0;
        for (int i = own_lane(); i < count; i += WARP)
            reaching += int(in_order(__float_as_int(numbers[i])) >= tried);
        found |= warp_sum(reaching) >= k ? bit : 0;
    }
    return __int_as_float(in_order(int(found ^ 1U << 31)));
}

// In the narrowed rows' scale: the distance of a point whose product is `product`, and all that the
// bounds may have taken off it.
DEVICE_INLINE double distance_from(double product, double norm, int dims) {
    const double error = 2 * product_error(dims) + SLIP_WEIGHT * 0x1p-22;
    const double squared = fmax(norm - 2 * product, 0.0);
    return sqrt(squared + error * (3 * norm + 4 * squared)) +
           0x1p-11 * (2 * sqrt(norm) + sqrt(squared)) + dims * 0x1p-24;
}

// A warp for each query.
template <typename Real>
__global__ __launch_bounds__(SEARCH_THREADS) void set_bars(const __grid_constant__ search_job job) {
    const QueryRun run(job);
    if (run.first == run.end)
        return;
    const marking &filter = job.filter;
    const double scale = frame_of(job, run.queries.number)[job.dims];
    const double norm = filter.queries.norms[run.first];
    auto reach =
        job.squared_limit == Scales<Real>::GREATEST ? Real(INFINITY) : Real(job.squared_limit);
    if (job.kind == SEARCH_NEAREST) {
        const int groups = filter.strands * GROUPS;
        const float product =
            kth_greatest(static_cast<const float *>(filter.marks) + QueryRun::warp() * groups,
                         groups, job.k + int(!job.include_self));
        const double distance =
            isfinite(product) ? distance_from(product, norm, job.dims) / scale : INFINITY;
        reach = fmin(reach, Real(distance * distance));
    }
    // What the written formula may round away, or lose to underflow.
    const double exact = sqrt(fmax(double(reach), 0.0) + Scales<Real>::LEAST_NORMAL) *
                         (1 + (job.dims + 4) * double(Scales<Real>::EPSILON));
    const double apart = exact * scale + filter.queries.slips[run.first];
    if (own_lane() > 0)
        return;
    static_cast<Real *>(filter.reaches)[run.first] = reach;
    filter.bars[run.first] =
        float(((1 - product_error(job.dims)) * norm - (1 + 0x1p-9) * apart * apart) / 2);
}

__global__ __launch_bounds__(SEARCH_THREADS) void mark(const __grid_constant__ search_job job) {
    const Strand strand(job);
    if (strand.run.first == strand.run.end)
        return;
    float bars[Tile::ROWS];
#pragma unroll
    for (int i = 0; i < Tile::ROWS; i++)
        bars[i] = job.filter.bars[min(strand.run.first + Strand::query(i), strand.run.end - 1)];
    for (int stretch = strand.number; strand.has(stretch); stretch += job.filter.strands) {
        uint32_t words[Tile::ROWS] = {};
#pragma unroll 1
        for (int half = 0; half < 2; half++) {
            Tile tile = strand.tile(job, stretch, half);
#pragma unroll
            for (int i = 0; i < Tile::ROWS; i++) {
                words[i] >>= Tile::EACH;
#pragma unroll
                for (int j = 0; j < Tile::EACH; j++)
                    if (tile.at(i, j) >= bars[i])
                        words[i] |= 1U << (Tile::EACH + j);
            }
        }
#pragma unroll
        for (int i = 0; i < Tile::ROWS; i++)
            static_cast<uint32_t *>(
                job.filter
                    .marks)[((strand.place + Strand::query(i)) * job.filter.stretches + stretch) *
                                4 +
                            own_lane() % 4] = words[i];
    }
}

} // namespace

cudaError_t points_mark_batch(const search_job *job, cudaStream_t stream) {
    const int64_t blocks = int64_t(Strand::blocks_each(*job)) * job->filter.strands;
    if (job->kind == SEARCH_NEAREST)
        RETURN_IF_FAILED(launch(find_best, blocks, SEARCH_THREADS, stream, *job));
    RETURN_IF_FAILED(launch(job->tree.is_double ? set_bars<double> : set_bars<float>,
                            QueryRun::blocks(*job), SEARCH_THREADS, stream, *job));
    return launch(mark, blocks, SEARCH_THREADS, stream, *job);
}

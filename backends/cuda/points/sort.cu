// A stable merge sort of each cloud along the curve, so that equal points stay in order of row and
// a box's least row rules most of them out.
//
// It is not CUB's, whose passes take two launches each and are safe only if those do not overlap.
#include "curve.cuh"

namespace {

constexpr int ITEMS = 4; // of a thread
template <typename Real>
constexpr int THREADS = sizeof(Real) == 4 ? 512 : 256;
template <typename Real>
constexpr int TILE = ITEMS *THREADS<Real>;

struct SortJob {
    sorted_points sorted;
    const void *source; // the points, and then the last pass's entries
    void *target;
    int64_t width; // of the runs that are sorted already
    int dims;
};

// The clouds are in order from the start, so two runs interleave only in the one where they meet.
class Order {
  public:
    DEVICE_INLINE Order(const sorted_points &points, int64_t second_run) {
        const Cloud cloud = cloud_at(points, second_run, -1);
        first_ = cloud.first;
        end_ = cloud.first + cloud.rows;
    }

    template <typename Real>
    DEVICE_INLINE bool overtakes(const Entry<Real> &second, const Entry<Real> &first) const {
        return int(first.row >= first_) & int(second.row < end_) & int(comes_before(second, first));
    }

  private:
    int first_;
    int end_;
};

template <typename Real>
struct Tile {
    Entry<Real> entries[TILE<Real> + TILE<Real> / 8 + 1];

    // The gaps spread the threads' items over the banks.
    DEVICE_INLINE Entry<Real> &operator[](int i) { return entries[i + i / 8]; }

    // Replaces this thread's items with those of the merged runs [start, middle) and [middle, end).
    DEVICE_INLINE void merge(int start, int middle, int end, Order order) {
        const int own = ITEMS * int(threadIdx.x);
        Entry<Real> merged[ITEMS];
        if (own < end) {
            int low = max(start, own - (end - middle));
            for (int high = min(own, middle); low < high;) {
                const int probe = (low + high) / 2;
                if (order.overtakes((*this)[middle + own - 1 - probe], (*this)[probe]))
                    high = probe;
                else
                    low = probe + 1;
            }
            int other = middle + own - low;
            Entry<Real> first = (*this)[low];
            Entry<Real> second = (*this)[other];
#pragma unroll
            for (Entry<Real> &next : merged) {
                const bool from_second =
                    other < end && (low >= middle || order.overtakes(second, first));
                next = from_second ? second : first;
                other += int(from_second);
                low += int(!from_second);
                const Entry<Real> following = (*this)[min(from_second ? other : low, end)];
                first = from_second ? first : following;
                second = from_second ? following : second;
            }
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            if (own < end)
                (*this)[own + i] = merged[i];
        __syncthreads();
    }

    DEVICE_INLINE void store(const SortJob &job, int64_t first, int count) {
        for (int i = int(threadIdx.x); i < count; i += THREADS<Real>)
            static_cast<Entry<Real> *>(job.target)[first + i] = (*this)[i];
    }
};

template <typename Real>
__global__ void read_entries(SortJob job) {
    const int64_t i = item_number();
    if (i < job.sorted.rows)
        static_cast<Entry<Real> *>(job.target)[i] = read_point<Real>(job.source, job.dims, int(i));
}

DEVICE_INLINE int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

template <typename Real>
__global__ __launch_bounds__(THREADS<Real>) void sort_tiles(const __grid_constant__ SortJob job) {
    __shared__ Tile<Real> tile;
    const int first = int(blockIdx.x) * TILE<Real>;
    const int count = min(TILE<Real>, job.sorted.rows - first);
    for (int i = 2 * int(threadIdx.x); i < count; i += 2 * THREADS<Real>) {
        const int next = first + min(i + 1, count - 1);
        const Entry<Real> a = read_point<Real>(job.source, job.dims, first + i);
        const Entry<Real> b = read_point<Real>(job.source, job.dims, next);
        const bool swapped = Order(job.sorted, next).overtakes(b, a);
        tile[i] = swapped ? b : a;
        tile[i + 1] = swapped ? a : b;
    }
    __syncthreads();
    for (int width = 2; width < count; width *= 2) {
        const int start = ITEMS * int(threadIdx.x) & -2 * width;
        const int middle = min(start + width, count);
        tile.merge(start, middle, min(start + 2 * width, count),
                   Order(job.sorted, int64_t(first) + middle));
    }
    tile.store(job, first, count);
}

// How many of the first `taken` merged entries are the first run's. Each half of a warp has its own
// `taken`, and probes 16 places at once, since each round waits for memory.
template <typename Real>
DEVICE_INLINE int split(const Entry<Real> *runs, int middle, int end, int taken, Order order) {
    constexpr int PROBES = WARP / 2;
    const int lane = int(threadIdx.x);
    int low = max(0, taken - (end - middle));
    int high = min(taken, middle);
    while (__any_sync(ALL_LANES, low < high)) {
        const int step = (high - low) / (PROBES + 1) + 1;
        const int probe = low + (lane % PROBES + 1) * step - 1;
        const bool stays =
            probe < high && !order.overtakes(runs[middle + (taken - 1 - probe)], runs[probe]);
        const int passed = count_bits(__ballot_sync(ALL_LANES, stays) >> (lane & PROBES) & 0xffffU);
        low = min(low + passed * step, high);
        high = low + min(step - 1, high - low);
    }
    return low;
}

template <typename Real>
__global__ __launch_bounds__(THREADS<Real>) void merge_runs(const __grid_constant__ SortJob job) {
    __shared__ Tile<Real> tile;
    __shared__ int splits[2];
    const int64_t first = int64_t(blockIdx.x) * TILE<Real>;
    const int64_t start = first & -2 * job.width;
    const int middle = int(least(job.width, job.sorted.rows - start));
    const int end = int(least(2 * job.width, job.sorted.rows - start));
    const int before = int(first - start);
    const int count = min(TILE<Real>, end - before);
    const Entry<Real> *runs = static_cast<const Entry<Real> *>(job.source) + start;
    const Order order(job.sorted, start + middle);
    if (threadIdx.x < WARP) {
        const int side = int(threadIdx.x) / (WARP / 2);
        const int found = split(runs, middle, end, before + side * count, order);
        if (threadIdx.x % (WARP / 2) == 0)
            splits[side] = found;
    }
    __syncthreads();
    const int from_first = splits[1] - splits[0];
#pragma unroll
    for (int turn = 0; turn < ITEMS; turn++) {
        const int i = turn * THREADS<Real> + int(threadIdx.x);
        if (i < count)
            tile[i] = runs[i < from_first ? splits[0] + i : middle + (before - splits[1] + i)];
    }
    __syncthreads();
    tile.merge(0, from_first, count, order);
    tile.store(job, first, count);
}

template <typename Real>
cudaError_t sort(SortJob job, void *scratch, cudaStream_t stream) {
    const int64_t rows = job.sorted.rows;
    if (!job.sorted.on_curve)
        return launch_items(read_entries<Real>, rows, stream, job);
    const int64_t tiles = divide_up(rows, TILE<Real>);
    void *const buffers[] = {job.sorted.entries, scratch};
    int passes = log2_up(tiles);
    job.target = buffers[passes % 2];
    RETURN_IF_FAILED(launch(sort_tiles<Real>, tiles, THREADS<Real>, stream, job));
    for (job.width = TILE<Real>; passes-- > 0; job.width *= 2) {
        job.source = job.target;
        job.target = buffers[passes % 2];
        RETURN_IF_FAILED(launch(merge_runs<Real>, tiles, THREADS<Real>, stream, job));
    }
    return cudaSuccess;
}

} // namespace

int64_t points_sort_scratch_bytes(int64_t rows, geodet_dtype precision) {
    return rows *
           int64_t(precision == GEODET_FLOAT64 ? sizeof(Entry<double>) : sizeof(Entry<float>));
}

cudaError_t points_sort(const spi_clouds *given, const sorted_points *sorted, void *scratch,
                        cudaStream_t stream) {
    if (sorted->rows == 0)
        return cudaSuccess;
    const SortJob job = {*sorted, given->points, sorted->entries, 0, given->dims};
    return (given->precision == GEODET_FLOAT64 ? sort<double> : sort<float>)(job, scratch, stream);
}

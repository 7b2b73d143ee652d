// Resampling along great circles. Two neighbouring ones make a complex line, and cuFFT takes the
// lines in chunks that stay in the cache between their passes.
#include "common/complex.cuh"
#include "fft/batched_fft.h"
#include "spi_sphere.h"

#include <cstdlib>

namespace {

constexpr int64_t CHUNK_BYTES = 32 << 20;
constexpr int64_t MOST_MAPS = 16; // in a chunk, which is transformed whole even if it is not full

// A warp moves 8 lines by 4 samples, so that it uses whole sectors of the map and of the lines.
constexpr int BLOCK_LINES = 8;
constexpr int BLOCK_SAMPLES = ITEM_THREADS / BLOCK_LINES;

struct Geometry {
    int longitudes;
    int circles;  // of a map
    int opposite; // columns from a meridian to the other half of its circle
    int lines;    // of a map
    int chunk;    // lines
};

struct Plan {
    spi_circles sizes;
    int32_t device;
    Geometry geometry;
    batched_fft *ffts[2];
    int64_t offsets[3]; // in the workspace: of each grid's lines, and of cuFFT's work area
};

struct Chunk {
    spi_resampling job;
    Geometry geometry;
    int64_t first_map;
    int first_line; // of that map
    int lines;      // that are in use
    void *source;
    void *target;
};

struct Element {
    int line;
    int index; // of a sample or a row
    int64_t map;
    int column;
    bool has_second;
};

DEVICE_INLINE Element own_element(const Chunk &chunk) {
    BlockIndex block;
    const int line =
        block.take((chunk.geometry.chunk + BLOCK_LINES - 1) / BLOCK_LINES) * BLOCK_LINES +
        int(threadIdx.x) % BLOCK_LINES;
    const int column = (chunk.first_line + line) % chunk.geometry.lines * 2;
    return {line, block.rest() * BLOCK_SAMPLES + int(threadIdx.x) / BLOCK_LINES,
            chunk.first_map + (chunk.first_line + line) / chunk.geometry.lines, column,
            column + 1 < chunk.geometry.circles};
}

// For numbers within twice the samples of 0.
DEVICE_INLINE int around(int sample, int samples) {
    sample += sample < 0 ? 2 * samples : 0;
    return sample >= samples ? sample - samples : sample;
}

template <typename Real>
DEVICE_INLINE Real factor_of(const spi_circle_rows &grid, int row, int half) {
    const Real weight = grid.weights ? Real(grid.weights[row]) : 1;
    return half ? weight * Real(grid.sign) : weight;
}

DEVICE_INLINE int64_t pixel_of(const Chunk &chunk, const spi_circle_rows &grid, const Element &own,
                               int row, int half) {
    return (own.map * grid.rows + row) * chunk.geometry.longitudes + own.column +
           int64_t(half) * chunk.geometry.opposite;
}

template <typename Real>
__global__ __launch_bounds__(ITEM_THREADS) void read_lines(const __grid_constant__ Chunk chunk) {
    const spi_circle_rows &grid = chunk.job.from;
    const Element own = own_element(chunk);
    if (own.line >= chunk.geometry.chunk || own.index >= grid.samples)
        return;
    Complex<Real> sum = {0, 0};
#pragma unroll
    for (int half = 0; half < 2; half++) {
        const int row =
            around((half ? grid.mirror - own.index : own.index) - grid.first, grid.samples);
        if (own.line >= chunk.lines || row >= grid.rows)
            continue;
        const Real *pixel =
            static_cast<const Real *>(chunk.job.input) + pixel_of(chunk, grid, own, row, half);
        sum = sum + Complex<Real>{pixel[0], own.has_second ? pixel[1] : 0} *
                        factor_of<Real>(grid, row, half);
    }
    static_cast<Complex<Real> *>(chunk.source)[int64_t(own.line) * grid.samples + own.index] = sum;
}

template <typename Real>
__global__ __launch_bounds__(ITEM_THREADS) void filter_lines(const __grid_constant__ Chunk chunk) {
    const spi_resampling &job = chunk.job;
    BlockIndex block;
    const int index =
        block.take((job.to.samples + ITEM_THREADS - 1) / ITEM_THREADS) * ITEM_THREADS +
        int(threadIdx.x);
    const int64_t line = block.rest();
    if (index >= job.to.samples)
        return;
    const int k = index <= job.band ? index : index - job.to.samples;
    Complex<Real> term = {0, 0};
    if (k >= -job.band) {
        term = static_cast<const Complex<Real> *>(
                   chunk.source)[line * job.from.samples + around(k, job.from.samples)] *
               Real(job.factors[abs(k)]);
        for (int power = 0; power < job.power; power++)
            term = rotate(term, 4) * (Real(k) * Real(job.slope));
    }
    static_cast<Complex<Real> *>(chunk.target)[line * job.to.samples + index] = term;
}

template <typename Real>
__global__ __launch_bounds__(ITEM_THREADS) void write_lines(const __grid_constant__ Chunk chunk) {
    const spi_circle_rows &grid = chunk.job.to;
    const Element own = own_element(chunk);
    if (own.line >= chunk.lines || own.index >= grid.rows)
        return;
    const auto *line =
        static_cast<const Complex<Real> *>(chunk.target) + int64_t(own.line) * grid.samples;
    for (int half = 0; half < (chunk.geometry.opposite ? 2 : 1); half++) {
        const int sample = grid.first + own.index;
        const Complex<Real> value =
            line[around(half ? grid.mirror - sample : sample, grid.samples)] *
            factor_of<Real>(grid, own.index, half);
        Real *pixel =
            static_cast<Real *>(chunk.job.output) + pixel_of(chunk, grid, own, own.index, half);
        pixel[0] = value.re;
        if (own.has_second)
            pixel[1] = value.im;
    }
}

template <typename Real>
geodet_status run_chunk(const Plan &plan, const Chunk &chunk, const spi_call *call) {
    const auto run = [&](void (*kernel)(Chunk), int64_t blocks) {
        return cuda_status(launch(kernel, blocks, ITEM_THREADS, stream_of(call), chunk),
                           "resampling the meridians", call->error);
    };
    const spi_resampling &job = chunk.job;
    const int source = int(job.from.samples == plan.sizes.samples[1]);
    const int64_t groups = divide_up(plan.geometry.chunk, BLOCK_LINES);
    void *work = static_cast<char *>(call->workspace) + plan.offsets[2];
    SPI_TRY(run(read_lines<Real>, groups * divide_up(job.from.samples, BLOCK_SAMPLES)));
    SPI_TRY(batched_fft_run(plan.ffts[source], chunk.source, -1, work, call));
    SPI_TRY(run(filter_lines<Real>, plan.geometry.chunk * divide_up(job.to.samples, ITEM_THREADS)));
    SPI_TRY(batched_fft_run(plan.ffts[1 - source], chunk.target, 1, work, call));
    return run(write_lines<Real>, groups * divide_up(job.to.rows, BLOCK_SAMPLES));
}

geodet_status make_ffts(Plan *plan, int64_t *workspace_bytes, spi_error *error) {
    const spi_circles &sizes = plan->sizes;
    const bool is_double = sizes.precision == GEODET_FLOAT64;
    const int64_t unit = is_double ? 16 : 8;
    Geometry &shape = plan->geometry;
    shape.longitudes = sizes.longitudes;
    shape.opposite = sizes.longitudes % 2 ? 0 : sizes.longitudes / 2;
    shape.circles = sizes.longitudes - shape.opposite;
    shape.lines = (shape.circles + 1) / 2;
    const int64_t fitting = CHUNK_BYTES / (unit * (sizes.samples[0] + sizes.samples[1]));
    shape.chunk = int(smaller(round_up(larger(fitting, 1), BLOCK_LINES), MOST_MAPS * shape.lines));
    int64_t work = 0;
    *workspace_bytes = 0;
    for (int grid = 0; grid < 2; grid++) {
        SPI_TRY(batched_fft_create(sizes.samples[grid], shape.chunk, is_double, &plan->ffts[grid],
                                   error));
        plan->offsets[grid] = add_part(workspace_bytes, unit * shape.chunk * sizes.samples[grid]);
        work = larger(work, batched_fft_work_bytes(plan->ffts[grid]));
    }
    plan->offsets[2] = add_part(workspace_bytes, work);
    return GEODET_OK;
}

} // namespace

void sphere_circles_destroy(void *opaque) {
    auto *plan = static_cast<Plan *>(opaque);
    spi_error ignored;
    cuda_scope scope;
    if (cuda_enter(plan->device, &scope, &ignored) == GEODET_OK) {
        batched_fft_destroy(plan->ffts[0]);
        batched_fft_destroy(plan->ffts[1]);
        cuda_leave(&scope);
    }
    free(plan);
}

geodet_status sphere_circles_create(const spi_circles *sizes, void **plan, int64_t *workspace_bytes,
                                    const spi_call *call) {
    auto *made = static_cast<Plan *>(calloc(1, sizeof(Plan)));
    if (!made)
        return SPI_FAIL(call->error, GEODET_ERROR_MEMORY, "no host memory for a plan");
    made->sizes = *sizes;
    made->device = call->device;
    cuda_scope scope;
    geodet_status status = cuda_enter(call->device, &scope, call->error);
    if (status == GEODET_OK) {
        status = make_ffts(made, workspace_bytes, call->error);
        cuda_leave(&scope);
    }
    if (status == GEODET_OK)
        *plan = made;
    else
        sphere_circles_destroy(made);
    return status;
}

geodet_status sphere_resample(const void *opaque, const spi_resampling *job, const spi_call *call) {
    const Plan &plan = *static_cast<const Plan *>(opaque);
    const Geometry &shape = plan.geometry;
    const int source = int(job->from.samples == plan.sizes.samples[1]);
    char *workspace = static_cast<char *>(call->workspace);
    const int64_t lines = job->batch * shape.lines;
    cuda_scope scope;
    SPI_TRY(cuda_enter(call->device, &scope, call->error));
    geodet_status status = GEODET_OK;
    for (int64_t first = 0; first < lines && status == GEODET_OK; first += shape.chunk) {
        const Chunk chunk = {*job,
                             shape,
                             first / shape.lines,
                             int(first % shape.lines),
                             int(smaller(shape.chunk, lines - first)),
                             workspace + plan.offsets[source],
                             workspace + plan.offsets[1 - source]};
        status = plan.sizes.precision == GEODET_FLOAT64 ? run_chunk<double>(plan, chunk, call)
                                                        : run_chunk<float>(plan, chunk, call);
    }
    cuda_leave(&scope);
    return status;
}

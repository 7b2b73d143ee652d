// Bilinear interpolation. A thread finds one direction's stencil, and takes it to several maps.
#include "common/formats.cuh"
#include "orders.cuh"

#include <cmath>

namespace {

constexpr int MAPS_PER_THREAD = 16;
constexpr int SECTOR_MAPS = 8; // whose terms or sums fill a sector of memory
constexpr double TURNS_PER_RADIAN = 1 / (2 * M_PI);

static_assert(SPI_POLE_SUMS == WARP, "a lane has each");

struct Job {
    spi_interpolation given;
    void *poles;
    int side_bits;
    int blocks;    // for each few maps
    int lane_bits; // of the threads that share a direction's terms
};

// Rings count from 0 here.
DEVICE_INLINE int ring_length(const Job &job, int ring) {
    const auto nside = int(job.given.healpix.nside);
    return nside
               ? 4 * min(min(ring + 1, 4 * nside - 1 - ring), nside)
               : int(latlon_start(job.given.rings, ring + 1) - latlon_start(job.given.rings, ring));
}

DEVICE_INLINE int64_t ring_pixel(const Job &job, int ring, int along) {
    const spi_healpix grid = job.given.healpix;
    if (grid.nside == 0)
        return latlon_start(job.given.rings, ring) + along;
    if (grid.order == GEODET_ORDER_RING)
        return ring_start<int64_t>(grid.nside, ring + 1) + along;
    return pixel_number(grid, place_on_ring(job.side_bits, ring + 1, along));
}

DEVICE_INLINE int polar_ring(const Job &job, int pole) {
    return pole * int(job.given.rings.rings - 1);
}

template <typename Real>
struct Stencil {
    int64_t pixels[4] = {-1, -1, -1, -1}; // the two after the map's last are the poles
    Real weights[4] = {};

    DEVICE_INLINE Stencil(const Job &job, int64_t direction) {
        const spi_interpolation &given = job.given;
        const auto angle = [&](int64_t i) {
            return given.angle_precision == GEODET_FLOAT32
                       ? double(static_cast<const float *>(given.angles)[i])
                       : static_cast<const double *>(given.angles)[i];
        };
        const double asked = angle(2 * direction);
        const double theta = asked == double(float(M_PI)) ? M_PI : asked;
        const double phi = angle(2 * direction + 1);
        if (!(theta >= 0 && theta <= M_PI && isfinite(phi)))
            return;
        const double *colatitudes = given.rings.colatitudes;
        const auto rings = int(given.rings.rings);
        const int ring =
            last_at_most(colatitudes, rings - int(colatitudes[rings - 1] == M_PI), theta);
        const double top = ring < 0 ? 0 : colatitudes[ring];
        const double bottom = ring + 1 == rings ? M_PI : colatitudes[ring + 1];
        const double southern = __ddiv_rn(given.by_colatitude ? 1 : theta - top, bottom - top);
        const double rest = fabs(phi) < 2 * M_PI ? phi : fmod(phi, 2 * M_PI);
        const double turn = __dmul_rn(rest < 0 ? rest + 2 * M_PI : rest, TURNS_PER_RADIAN);
        fill_half<0>(job, ring, turn, double(!given.by_colatitude) - southern);
        fill_half<2>(job, ring + 1, turn, southern);
    }

    template <int FIRST>
    DEVICE_INLINE void fill_half(const Job &job, int ring, double turn, double share) {
        const spi_interpolation &given = job.given;
        double eastern = 0;
        pixels[FIRST] = pixels[FIRST + 1] = given.pixels + int(ring >= 0);
        if (ring >= 0 && ring < given.rings.rings) {
            const auto nside = int(given.healpix.nside);
            const int n = ring_length(job, ring);
            const bool shifted = nside && (n < 4 * nside || (ring + nside) % 2);
            const double position = __dmul_rn(turn, n) - (shifted ? 0.5 : 0);
            const auto before = int(floor(position));
            const int west = before < 0 ? n - 1 : before == n ? 0 : before;
            pixels[FIRST] = ring_pixel(job, ring, west);
            pixels[FIRST + 1] = ring_pixel(job, ring, west + 1 == n ? 0 : west + 1);
            eastern =
                given.by_longitude ? __dmul_rn(n, TURNS_PER_RADIAN) : position - floor(position);
        }
        weights[FIRST] = Real(__dmul_rn(share, double(!given.by_longitude) - eastern));
        weights[FIRST + 1] = Real(__dmul_rn(share, eastern));
    }
};

// A warp for each pole of each map.
template <typename Format>
__global__ void average_poles(const __grid_constant__ Job job) {
    using Real = typename Format::Sum;
    const int ring = polar_ring(job, int(blockIdx.x % 2));
    const int n = ring_length(job, ring);
    const Real *map =
        static_cast<const Real *>(job.given.input) + blockIdx.x / 2 * job.given.pixels;
    double part = 0;
    for (int along = int(threadIdx.x); along < n; along += WARP)
        part += double(map[ring_pixel(job, ring, along)]);
    double sum = 0;
    for (int lane = 0; lane < WARP; lane++)
        sum += __shfl_sync(ALL_LANES, part, lane);
    if (threadIdx.x == 0)
        static_cast<Real *>(job.poles)[blockIdx.x] = Real(__ddiv_rn(sum, n));
}

template <typename Format>
__global__ void sample(const __grid_constant__ Job job) {
    using Real = typename Format::Sum;
    const spi_interpolation &given = job.given;
    BlockIndex block;
    const int64_t i = int64_t(block.take(job.blocks)) * ITEM_THREADS + threadIdx.x;
    if (i >= given.count)
        return;
    const Stencil<Real> stencil(job, i);
    const int64_t first = int64_t(block.rest()) * MAPS_PER_THREAD;
    const auto maps = int(min(given.batch - first, int64_t(MAPS_PER_THREAD)));
    auto *__restrict__ output =
        static_cast<typename Format::Stored *>(given.output) + first * given.count + i;
    const auto *__restrict__ input = static_cast<const Real *>(given.input);
    const auto *__restrict__ poles = static_cast<const Real *>(job.poles);
    const bool exists = stencil.pixels[0] >= 0;
#pragma unroll 4
    for (int done = 0; done < maps; done++) {
        const int64_t map = first + done;
        Real terms[4];
#pragma unroll
        for (int k = 0; k < 4; k++) {
            const int64_t pixel = max(stencil.pixels[k], int64_t(0));
            const Real *value = pixel < given.pixels ? input + map * given.pixels + pixel
                                                     : poles + 2 * map + (pixel - given.pixels);
            terms[k] = Format::multiply(stencil.weights[k], __ldg(value));
        }
        const Real sum =
            Format::add(Format::add(terms[0], terms[1]), Format::add(terms[2], terms[3]));
        output[done * given.count] = exists ? Format::round(sum) : Format::nan;
    }
}

template <typename Format>
__global__ void list_terms(const __grid_constant__ Job job) {
    using Real = typename Format::Sum;
    const spi_interpolation &given = job.given;
    const int64_t i = item_number() >> job.lane_bits;
    const int lanes = 1 << job.lane_bits;
    if (i >= given.count)
        return;
    const Stencil<Real> stencil(job, i);
    for (int64_t map = int(threadIdx.x) & (lanes - 1); map < given.batch; map += lanes) {
        const Real value = static_cast<const Real *>(given.input)[map * given.count + i];
#pragma unroll
        for (int k = 0; k < 4; k++) {
            static_cast<Real *>(given.terms)[(4 * i + k) * given.batch + map] =
                Format::multiply(stencil.weights[k], value);
            if (map == 0)
                given.groups[4 * i + k] = int32_t(stencil.pixels[k]);
        }
    }
}

template <typename Format>
__global__ void transpose_sums(const __grid_constant__ Job job) {
    using Stored = typename Format::Stored;
    const spi_interpolation &given = job.given;
    BlockIndex block;
    const int64_t pixel = int64_t(block.take(job.blocks)) * ITEM_THREADS + threadIdx.x;
    const int64_t first = int64_t(block.rest()) * SECTOR_MAPS;
    for (int64_t map = first; pixel < given.pixels && map < min(first + SECTOR_MAPS, given.batch);
         map++)
        static_cast<Stored *>(given.output)[map * given.pixels + pixel] =
            static_cast<const Stored *>(given.sums)[pixel * given.batch + map];
}

// A block for each map. On a grid of one ring, the same thread has a pixel for both poles.
template <typename Format>
__global__ void share_poles(const __grid_constant__ Job job) {
    using Real = typename Format::Sum;
    const spi_interpolation &given = job.given;
    auto *map = static_cast<typename Format::Stored *>(given.output) + blockIdx.x * given.pixels;
    for (int pole = 0; pole < 2; pole++) {
        const int ring = polar_ring(job, pole);
        const int n = ring_length(job, ring);
        const Real sum =
            static_cast<const Real *>(given.sums)[(given.pixels + pole) * given.batch + blockIdx.x];
        const auto share = Real(__ddiv_rn(double(sum), n));
        for (int along = int(threadIdx.x); along < n; along += ITEM_THREADS) {
            auto &own = map[ring_pixel(job, ring, along)];
            own = Format::round(Format::add(Format::widen(own), share));
        }
    }
}

// `items` are what a block has a thread for.
template <typename Queue>
geodet_status run(const spi_interpolation *given, int64_t items, const spi_call *call,
                  Queue queue) {
    const Job job = {*given, call->workspace, log2_up(given->healpix.nside),
                     int(divide_up(items, ITEM_THREADS)),
                     log2_up(smaller(given->batch, SECTOR_MAPS))};
    return on_device(call, "interpolating", [&](cudaStream_t stream) {
        return given->precision == GEODET_FLOAT32 ? queue(Float32{}, job, stream)
                                                  : queue(Float64{}, job, stream);
    });
}

} // namespace

geodet_status pixels_interpolate(const spi_interpolation *job, const spi_call *call) {
    return run(job, job->count, call, [&](auto format, const Job &own, cudaStream_t stream) {
        using Format = decltype(format);
        RETURN_IF_FAILED(launch(average_poles<Format>, 2 * job->batch, WARP, stream, own));
        return launch(sample<Format>, own.blocks * divide_up(job->batch, MAPS_PER_THREAD),
                      ITEM_THREADS, stream, own);
    });
}

geodet_status pixels_list_terms(const spi_interpolation *job, const spi_call *call) {
    return run(job, job->count, call, [&](auto format, const Job &own, cudaStream_t stream) {
        return launch_items(list_terms<decltype(format)>, job->count << own.lane_bits, stream, own);
    });
}

geodet_status pixels_place_sums(const spi_interpolation *job, const spi_call *call) {
    return run(job, job->pixels, call, [&](auto format, const Job &own, cudaStream_t stream) {
        using Format = decltype(format);
        RETURN_IF_FAILED(launch(transpose_sums<Format>,
                                own.blocks * divide_up(job->batch, SECTOR_MAPS), ITEM_THREADS,
                                stream, own));
        return launch(share_poles<Format>, job->batch, ITEM_THREADS, stream, own);
    });
}

// From pixels to directions and back, a thread for each.
#include "orders.cuh"

#include <cmath>

namespace {

struct Job {
    spi_directions given;
    spi_fault *faults;
    int side_bits;
};

// For a pixel in RING order that is not south of the equator.
DEVICE_INLINE RingPlace<> northern_place(int64_t nside, int64_t pixel) {
    const int64_t cap = 2 * nside * (nside - 1);
    if (pixel >= cap) {
        const int64_t beyond = (pixel - cap) / (4 * nside);
        return {nside + beyond, nside, 2 * (pixel - cap - 4 * nside * beyond) + 1 - beyond % 2};
    }
    // Ring r starts at 2 r (r - 1). The root is right to within one.
    auto ring = int64_t((1 + sqrt(double(1 + 2 * pixel))) / 2);
    ring += int(2 * ring * (ring + 1) <= pixel) - int(2 * ring * (ring - 1) > pixel);
    return {ring, ring, 2 * (pixel - 2 * ring * (ring - 1)) + 1};
}

DEVICE_INLINE RingPlace<> place_of(const Job &job, int64_t pixel) {
    const auto [nside, order] = job.given.grid;
    if (order != GEODET_ORDER_RING)
        return ring_place(nside, place_of_number(order, pixel, job.side_bits));
    if (pixel < 6 * nside * nside + 2 * nside)
        return northern_place(nside, pixel);
    // Counted from the end, a ring's pixels come in reverse.
    const RingPlace<> mirror = northern_place(nside, 12 * nside * nside - 1 - pixel);
    return {4 * nside - mirror.ring, mirror.quarter,
            8 * mirror.quarter - 2 - mirror.halves + 2 * (mirror.halves % 2)};
}

__global__ void find_centres(const __grid_constant__ Job job) {
    const spi_directions &given = job.given;
    const int64_t i = item_number();
    if (i >= given.count)
        return;
    const int64_t nside = given.grid.nside;
    const int64_t pixel = given.pixels ? read_number(given.pixels, given.pixel_dtype, i) : i;
    double *angles = given.angles + 2 * i;
    if (pixel < 0 || pixel >= 12 * nside * nside) {
        if (pixel != -1)
            record_fault(job.faults, SPI_FAULT_PIXEL, i, pixel, nside);
        angles[0] = angles[1] = NAN;
        return;
    }
    const RingPlace<> place = place_of(job, pixel);
    const double from_pole = double(min(place.ring, 4 * nside - place.ring)) / double(nside);
    const double theta =
        2 * asin(from_pole < 1 ? from_pole / sqrt(6.0) : sqrt((2 * from_pole - 1) / 6));
    angles[0] = place.ring <= 2 * nside ? theta : M_PI - theta;
    angles[1] = M_PI_4 * (double(place.halves) / double(place.quarter));
}

// As geodet/pixels.h writes it.
DEVICE_INLINE Place locate(int64_t nside, double theta, double phi) {
    const bool north = theta <= M_PI_2;
    const double h = __dmul_rn(north ? theta : M_PI - theta, 0.5);
    double series = 1;
    for (int i = 18; i > 0; i -= 2)
        series = 1 - __ddiv_rn(__dmul_rn(series, __dmul_rn(h, h)), i * (i + 1));
    const double sine = __dmul_rn(h, series);
    const double versine = __dmul_rn(2, __dmul_rn(sine, sine));
    const double quarters = __dmul_rn(phi, M_2_PI);
    const double wrapped = quarters - __dmul_rn(4, floor(__dmul_rn(quarters, 0.25)));
    const double turn = wrapped == 4 ? 0 : wrapped;
    const auto side = double(nside);
    if (versine >= 1.0 / 3) {
        const double along = __dmul_rn(side, 0.5 + turn);
        const double up = __dmul_rn(side, __dmul_rn(0.75, north ? 1 - versine : versine - 1));
        const auto west = int64_t(floor(along - up));
        const auto east = int64_t(floor(along + up));
        const int64_t row = west / nside < east / nside ? 0 : west / nside == east / nside ? 1 : 2;
        return {int(4 * row + min(west, east) / nside % 4), int(east % nside),
                int(nside - 1 - west % nside)};
    }
    const double reach = __dmul_rn(side, __dmul_rn(sqrt(6.0), sine));
    const auto edges = [&](double share) {
        return int(fmin(floor(__dmul_rn(share, reach)), side - 1));
    };
    const int east = edges(turn - floor(turn));
    const int west = edges(1 - (turn - floor(turn)));
    const int last = int(nside - 1);
    return north ? Place{int(turn), last - west, last - east} : Place{8 + int(turn), east, west};
}

__global__ void locate_directions(spi_directions job) {
    const int64_t i = item_number();
    if (i >= job.count)
        return;
    const double theta = job.angles[2 * i];
    const double phi = job.angles[2 * i + 1];
    const bool valid = theta >= 0 && theta <= M_PI && isfinite(phi);
    static_cast<int64_t *>(job.pixels)[i] =
        valid ? pixel_number(job.grid, locate(job.grid.nside, theta, phi)) : -1;
}

struct LatlonJob {
    spi_directions given;
    double scale; // from a column to a longitude, or back, unless the grid is reduced
};

__global__ void find_latlon_centres(const __grid_constant__ LatlonJob job) {
    const spi_directions &given = job.given;
    const int64_t i = item_number();
    if (i >= given.count)
        return;
    const auto [colatitudes, starts, rings, longitudes] = given.latlon;
    const int64_t pixel = given.pixels ? read_number(given.pixels, given.pixel_dtype, i) : i;
    double *angles = given.angles + 2 * i;
    if (pixel < 0 || pixel >= latlon_start(given.latlon, rings)) {
        angles[0] = angles[1] = NAN;
        return;
    }
    const int64_t ring =
        starts ? last_at_most(starts, int(rings), double(pixel)) : pixel / longitudes;
    const double scale = starts ? __ddiv_rn(2 * M_PI, starts[ring + 1] - starts[ring]) : job.scale;
    angles[0] = colatitudes[ring];
    angles[1] = double(pixel - latlon_start(given.latlon, ring)) * scale;
}

__global__ void locate_on_latlon(const __grid_constant__ LatlonJob job) {
    const int64_t i = item_number();
    if (i >= job.given.count)
        return;
    const auto [colatitudes, starts, rings, longitudes] = job.given.latlon;
    const double theta = job.given.angles[2 * i];
    const double phi = job.given.angles[2 * i + 1];
    int64_t &pixel = static_cast<int64_t *>(job.given.pixels)[i];
    if (!(theta >= 0 && theta <= M_PI && isfinite(phi))) {
        pixel = -1;
        return;
    }
    int ring = 0;
    for (int after = int(rings); after - ring > 1;) {
        const int middle = (ring + after) / 2;
        if (theta >= (colatitudes[middle - 1] + colatitudes[middle]) / 2)
            ring = middle;
        else
            after = middle;
    }
    const int64_t start = latlon_start(job.given.latlon, ring);
    const int64_t length = latlon_start(job.given.latlon, ring + 1) - start;
    const double scale = starts ? __ddiv_rn(double(length), 2 * M_PI) : job.scale;
    const double rest = fmod(phi, 2 * M_PI);
    const auto column = int64_t(floor(__dmul_rn(rest < 0 ? rest + 2 * M_PI : rest, scale) + 0.5));
    pixel = start + (column == length ? 0 : column);
}

} // namespace

geodet_status pixels_centres(const spi_directions *job, const spi_call *call) {
    return on_device(call, "finding centres", [&](cudaStream_t stream) {
        return launch_items(find_centres, job->count, stream,
                            Job{*job, call->faults, log2_up(job->grid.nside)});
    });
}

geodet_status pixels_locate(const spi_directions *job, const spi_call *call) {
    return on_device(call, "locating directions", [&](cudaStream_t stream) {
        return launch_items(locate_directions, job->count, stream, *job);
    });
}

geodet_status pixels_latlon_centres(const spi_directions *job, const spi_call *call) {
    return on_device(call, "finding centres", [&](cudaStream_t stream) {
        return launch_items(find_latlon_centres, job->count, stream,
                            LatlonJob{*job, 2 * M_PI / double(job->latlon.longitudes)});
    });
}

geodet_status pixels_latlon_locate(const spi_directions *job, const spi_call *call) {
    return on_device(call, "locating directions", [&](cudaStream_t stream) {
        return launch_items(locate_on_latlon, job->count, stream,
                            LatlonJob{*job, double(job->latlon.longitudes) / (2 * M_PI)});
    });
}

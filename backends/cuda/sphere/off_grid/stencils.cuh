// Where a direction falls on the fine map, and the directions sorted by that.
#pragma once

#include "common/sorting.h"
#include "common/warp.cuh"
#include "spi_sphere.h"

// Rows and longitudes where the stencils of one tile start. They reach at most twice as far.
constexpr int TILE = SPI_WIDEST_KERNEL;
// So many directions are sorted at a time.
constexpr int64_t SLAB = 1 << 26;
// A warp deposits at most about so many of one tile; see deposit.cu.
constexpr int CROWD = 1024;
constexpr int FOOTPRINT_NUMBERS = 2 * TILE * WARP;

template <typename Real>
struct Kernel {
    static constexpr int TAPS = sizeof(Real) == 8 ? SPI_WIDEST_KERNEL : SPI_FLOAT32_WIDEST_KERNEL;
    static constexpr int TERMS = sizeof(Real) == 8 ? SPI_KERNEL_TERMS : SPI_FLOAT32_KERNEL_TERMS;
};

struct Slab {
    spi_scattered job;
    int rows;
    int across; // tiles
    int tiles;  // which is also the key of what is no direction
    int count;
    int64_t origin;
    sorting sorted;
    int32_t *starts; // of each tile
    void *crowds;    // a footprint for each CROWD of sorted directions, and each map
};

// The one from `origin` on. With no block, it only adds up the sizes.
Slab carve_slab(const spi_scattered &job, int64_t origin, carver *memory);

cudaError_t sort_slab(const Slab &slab, cudaStream_t stream);

// A stencil's first row and longitude, and the polynomials' argument along each.
struct Stencil {
    int first[2]; // the row is -1 if it is no direction
    double x[2];
};

DEVICE_INLINE Stencil stencil_of(const spi_scattered &job, int64_t direction) {
    double angles[2];
#pragma unroll
    for (int axis = 0; axis < 2; axis++)
        angles[axis] = job.angle_dtype == GEODET_FLOAT64
                           ? static_cast<const double *>(job.angles)[2 * direction + axis]
                           : static_cast<const float *>(job.angles)[2 * direction + axis];
    Stencil found = {{-1, 0}, {0, 0}};
    const bool exists = angles[0] >= 0 && angles[0] <= SPI_LAST_COLATITUDE && isfinite(angles[1]);
    if (!exists)
        return found;
    if (fabs(angles[1]) > double(SPI_LARGEST_LONGITUDE))
        angles[1] = fmod(angles[1], 2 * M_PI);
    const double half = 0.5 * job.width;
#pragma unroll
    for (int axis = 0; axis < 2; axis++) {
        const double *scale = job.per_radian[axis];
        const double before = floor(fma(angles[axis], scale[0], -half));
        found.first[axis] = int(before) + 1;
        found.x[axis] =
            1 - 2 * fma(angles[axis], scale[1], fma(angles[axis], scale[0], -(before + half)));
    }
    found.first[0] += SPI_HALO;
    found.first[1] %= job.longitudes;
    found.first[1] += found.first[1] < 0 ? job.longitudes : 0;
    return found;
}

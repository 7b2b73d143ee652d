// Where coefficients are.
#pragma once

#include "common/launch.cuh"
#include "kernels.h"

// Of degree l of a set's `position`-th order.
DEVICE_INLINE int64_t mode_index(const spi_modes &modes, int64_t l, int64_t position) {
    if (modes.layout == GEODET_LAYOUT_DENSE)
        return l * modes.orders + position;
    const int64_t m = modes.first_order + position * modes.order_step;
    return position * (2 * modes.lmax + 2 - modes.first_order - m + modes.order_step) / 2 + l - m;
}

// As in tables.cu.
DEVICE_INLINE double eps(int l, int m) {
    const double above = double(l - m) * (l + m);
    return l <= m ? 0 : above * rsqrt(above * (4.0 * l * l - 1));
}

// By how much the functions' degree and order are below those of their place in the job's modes.
DEVICE_INLINE int degree_shift(const legendre_job &job, int m) {
    return m - abs(m - job.spin);
}

// In the cubic form, row r of a chunk has the factor of x^(2 (r / 2)) times the p of this row.
DEVICE_INLINE int cubic_function(int k) {
    return k / LEGENDRE_CHUNK * LEGENDRE_CHUNK + 3 + k % 2;
}

// How many copies of an order's mixed coefficients the adjoint has written.
DEVICE_INLINE int legendre_written_copies(const legendre_job &job, const legendre_order &order) {
    const int pairs = max(job.pair_count - order.first_pair, int(order.on_pole));
    return min((pairs + job.group_pairs - 1) / job.group_pairs, job.copies);
}

// On the float16 cores, mixed coefficients are cells of 16 bytes: [chunk][even, odd][map][4], each
// with two rows. The adjoint's are two complex numbers. Those of synthesis are the high halves and
// then the low ones, of the real parts and then the imaginary ones.
DEVICE_INLINE int64_t half_cell(const legendre_job &job, int64_t chunk, int parity, int map) {
    return ((2 * chunk + parity) * job.maps + map) * 4;
}

// In synthesis, what each [chunk][map] is to be multiplied by.
DEVICE_INLINE float *half_scales(const legendre_job &job) {
    return reinterpret_cast<float *>(job.mixed + 2 * job.rows * job.maps);
}

// Between E and B and the mixed coefficients of a transform with a spin. A thread has one degree of
// one order of one field.
#include "common/complex.cuh"
#include "kernels.h"
#include "modes.cuh"

namespace {

using Number = Complex<double>;

constexpr int MOST_FIELD_BITS = 3;

struct SpinJob {
    legendre_job legendre;
    int field_bits; // of the fields that a block has
    int field_tiles;
    int degree_tiles;
};

template <typename Real>
class Mode {
  public:
    DEVICE_INLINE explicit Mode(const SpinJob &spin_job) : job_(spin_job.legendre) {
        BlockIndex block;
        const int bits = spin_job.field_bits;
        field_ = (block.take(spin_job.field_tiles) << bits) + int(threadIdx.x & ((1U << bits) - 1));
        l_ = block.take(spin_job.degree_tiles) * (ITEM_THREADS >> bits) + int(threadIdx.x >> bits);
        columns_ = job_.orders + 2 * int64_t(block.rest());
        k_ = l_ - max(m(), job_.spin);
    }

    DEVICE_INLINE void mix() const {
        if (field_ >= job_.maps || k_ < 0 || k_ >= columns_->rows)
            return;
        Number plus = {0, 0};
        Number minus = {0, 0};
        if (l_ <= job_.modes.lmax) {
            const Number e = read(0);
            const Number b = read(1);
            plus = Number{e.re - b.im, e.im + b.re} * factor();
            minus = Number{e.re + b.im, e.im - b.re} * factor();
        }
        store(0, plus, minus * mirror());
        store(1, plus * mirror(), minus);
    }

    DEVICE_INLINE void unmix() const {
        const bool dense = job_.modes.layout == GEODET_LAYOUT_DENSE;
        if (field_ >= job_.maps || l_ > job_.modes.lmax || (l_ < m() && !dense))
            return;
        Number e = {0, 0};
        Number b = {0, 0};
        if (k_ >= 0) {
            Number slots[2][2] = {};
            add_copies(0, slots[0]);
            add_copies(1, slots[1]);
            const Number plus =
                slots[0][0] + (m() > 0 ? slots[1][0] : conjugate(slots[0][1])) * mirror();
            const Number minus = m() > 0 ? slots[1][1] + slots[0][1] * mirror() : conjugate(plus);
            e = (plus + minus) * (factor() / 2);
            b = Number{plus.im - minus.im, minus.re - plus.re} * (factor() / 2);
        }
        *coefficient(0) = {Real(e.re), m() > 0 ? Real(e.im) : 0};
        *coefficient(1) = {Real(b.re), m() > 0 ? Real(b.im) : 0};
    }

  private:
    DEVICE_INLINE int m() const { return columns_->m; }
    DEVICE_INLINE double mirror() const { return (l_ + m() + job_.spin) % 2 ? -1 : 1; }

    DEVICE_INLINE double factor() const {
        return -(m() > 0 ? job_.order_factor : 1) * job_.scales[columns_->step_row + k_];
    }

    DEVICE_INLINE Complex<Real> *coefficient(int component) const {
        return static_cast<Complex<Real> *>(job_.coefficients) +
               (2 * int64_t(field_) + component) * job_.modes.count +
               mode_index(job_.modes, l_, columns_->position);
    }

    DEVICE_INLINE Number read(int component) const {
        const Complex<Real> given = *coefficient(component);
        return {given.re, m() > 0 ? given.im : 0};
    }

    DEVICE_INLINE double2 *cell(int column) const {
        return reinterpret_cast<double2 *>(job_.mixed) +
               2 * ((columns_[column].row + k_) * job_.maps + field_);
    }

    DEVICE_INLINE void store(int column, Number first, Number second) const {
        cell(column)[0] = {first.re, second.re};
        cell(column)[1] = {first.im, second.im};
    }

    DEVICE_INLINE void add_copies(int column, Number (&slots)[2]) const {
        const double2 *at = cell(column);
        for (int copy = legendre_written_copies(job_, columns_[column]); copy > 0; copy--) {
            slots[0] = slots[0] + Number{at[0].x, at[1].x};
            slots[1] = slots[1] + Number{at[0].y, at[1].y};
            at += 2 * job_.rows * job_.maps;
        }
    }

    const legendre_job &job_;
    const legendre_order *columns_; // the order's two
    int field_;
    int l_;
    int k_;
};

template <typename Real, bool ADJOINT>
__global__ __launch_bounds__(ITEM_THREADS) void mix_spin(const __grid_constant__ SpinJob job) {
    ADJOINT ? Mode<Real>(job).unmix() : Mode<Real>(job).mix();
}

} // namespace

cudaError_t legendre_mix_spin(const legendre_job *job, bool adjoint, cudaStream_t stream) {
    const int bits = int(smaller(log2_up(job->maps), MOST_FIELD_BITS));
    // Mixing also zeroes the rows that pad each m.
    const int64_t degrees = job->modes.lmax + 1 + (adjoint ? 0 : LEGENDRE_CHUNK);
    const SpinJob spin_job = {*job, bits, int(divide_up(job->maps, 1 << bits)),
                              int(divide_up(degrees, ITEM_THREADS >> bits))};
    const auto kernel = job->is_double
                            ? (adjoint ? mix_spin<double, true> : mix_spin<double, false>)
                            : (adjoint ? mix_spin<float, true> : mix_spin<float, false>);
    return launch(kernel, int64_t(job->modes.orders) * spin_job.degree_tiles * spin_job.field_tiles,
                  ITEM_THREADS, stream, spin_job);
}

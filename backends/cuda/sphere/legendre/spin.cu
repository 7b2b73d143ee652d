// Between E and B and the scalar coefficients of Q and U.
//
// With mu = |m - s|, the harmonics of spin s and order m are Jacobi functions with the weights
// (1 -+ x)^mu (1 +- x)^(m + s). One sweep of Givens rotations over the degrees lowers the second
// power by 2 (Slevinsky, Appl. Comput. Harmon. Anal. 47, 2019), so min(m, s) sweeps end at the
// scalar functions of order mu. Nothing is divided by sin(theta), so no digit is lost at the poles.
//
// A block has one field, and a warp one order. A sweep's carry is a linear recurrence, which the
// warp scans a tile of degrees at a time.
#include "common/complex.cuh"
#include "modes.cuh"

namespace {

template <typename Real>
constexpr int ORDERS = 32 / sizeof(Real); // of a block, which fill 64 bytes of a dense row
constexpr int RUN = 4;                    // neighbouring degrees of a lane
constexpr int TILE = RUN * WARP;

DEVICE_INLINE float inverse_root(float value) {
    const float rough = rsqrtf(value);
    return fmaf(rough, fmaf(-value * rough, rough, 1) / 2, rough);
}

DEVICE_INLINE double inverse_root(double value) {
    return rsqrt(value);
}

// The sine is near 1 at the low orders, where a carry lasts long. So it is kept as what it lacks.
template <typename Real>
struct Rotation {
    Real cosine = 1;
    Real loss = 1;

    Rotation() = default;

    // Of function n, from the power beta + 2 to beta.
    DEVICE_INLINE Rotation(int n, int mu, int beta) {
        if (n < 0)
            return;
        const Real whole = Real(n + beta + 2) * Real(n + mu + beta + 2);
        const Real of_sine = Real(n + 1) * Real(n + mu + 1);
        const Real of_cosine = Real(beta + 1) * Real(2 * n + mu + beta + 3);
        const Real both = whole * of_sine;
        cosine = of_cosine * inverse_root(whole * of_cosine);
        const Real root = inverse_root(both);
        if constexpr (sizeof(Real) == 4)
            loss = __fdividef(of_cosine, fma(both, root, whole));
        else
            loss = fma(-of_sine, root, 1.0);
    }
};

template <typename Real>
DEVICE_INLINE Real faded(Real value, Real loss, Real addend) {
    return fma(-loss, value, addend) + value;
}

// Real and imaginary parts of E + i B and of E - i B. The second has alternating signs.
template <typename Real>
using Lines = Real[4];

// One sweep over a tile, whose degrees the lanes hold in the sweep's order. Lane `keeper` has the
// carry between tiles.
template <typename Real>
DEVICE_INLINE void sweep(const Rotation<Real> (&rotations)[RUN], Lines<Real> (&values)[RUN],
                         Lines<Real> &kept, int keeper) {
    const int lane = int(threadIdx.x) % WARP;
    Lines<Real> entering;
    Lines<Real> carry;
    Real loss = 0;
#pragma unroll
    for (int part = 0; part < 4; part++) {
        entering[part] = Real(__shfl_sync(ALL_LANES, kept[part], keeper));
        carry[part] = lane == 0 ? entering[part] : 0;
    }
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        loss = faded(loss, rotations[i].loss, rotations[i].loss);
#pragma unroll
        for (int part = 0; part < 4; part++)
            carry[part] =
                faded(carry[part], rotations[i].loss, rotations[i].cosine * values[i][part]);
    }
#pragma unroll
    for (int distance = 1; distance < WARP; distance *= 2) {
        const auto before = [=](Real own) {
            const auto other = Real(__shfl_sync(ALL_LANES, own, (lane - distance) & (WARP - 1)));
            return lane >= distance ? other : 0;
        };
#pragma unroll
        for (Real &part : carry)
            part = faded(before(part), loss, part);
        loss = faded(before(loss), loss, loss);
    }
#pragma unroll
    for (int part = 0; part < 4; part++) {
        const auto leaving = Real(__shfl_sync(ALL_LANES, carry[part], WARP - 1));
        const auto before = Real(__shfl_sync(ALL_LANES, carry[part], (lane - 1) & (WARP - 1)));
        kept[part] = lane == keeper ? leaving : kept[part];
        Real own = lane == 0 ? entering[part] : before;
#pragma unroll
        for (int i = 0; i < RUN; i++) {
            const Real value = values[i][part];
            values[i][part] = fma(rotations[i].cosine, own, fma(rotations[i].loss, value, -value));
            own = faded(own, rotations[i].loss, rotations[i].cosine * value);
        }
    }
}

struct SpinJob {
    legendre_job legendre;
    int order_tiles;
};

// Moves a tile of one field between an array and shared memory, in the array's order.
template <typename Real>
class Tile {
  public:
    using Number = Complex<Real>;
    using Storage = Number[2][ORDERS<Real>][TILE + TILE / RUN + 2];
    using Held = Number[RUN][2];

    DEVICE_INLINE Tile(const legendre_job &job, bool rotated, int field, int first_position)
        : modes_(rotated ? job.modes : job.given), lmax_(int(job.given.lmax)),
          dense_(modes_.layout == GEODET_LAYOUT_DENSE),
          order_(dense_ ? int(threadIdx.x) % ORDERS<Real> : int(threadIdx.x) / WARP),
          degree_(dense_ ? int(threadIdx.x) / ORDERS<Real> : int(threadIdx.x) % WARP) {
        const int position = first_position + order_;
        const int m = modes_.first_order + position * modes_.order_step;
        const int shift = rotated ? degree_shift(job, m) : 0;
        const bool exists = position < modes_.orders;
        lowest_ = rotated ? m - shift : max(m, job.spin);
        first_stored_ = dense_ ? 0 : m - shift;
        last_stored_ = exists ? int(modes_.lmax) - shift : -1;
        real_ = m == 0;
        step_ = dense_ ? modes_.orders : 1;
        sets_ = static_cast<Number *>(rotated ? job.coefficients : job.given_coefficients) +
                2 * int64_t(field) * modes_.count + mode_index(modes_, shift, position);
    }

    DEVICE_INLINE static int slot(int degree) { return degree + degree / RUN; }

    DEVICE_INLINE void read(int first_l, Held &held) const {
        each(first_l, [&](int turn, int set, int l, Number *at) {
            held[turn][set] = is_live(l) && l <= last_stored_ ? *at : Number{0, 0};
        });
    }

    DEVICE_INLINE void share(const Held &held, Storage &storage) const {
        each(0, [&](int turn, int set, int degree, Number *) {
            storage[set][order_][slot(degree)] = cleaned(held[turn][set]);
        });
    }

    DEVICE_INLINE void write(int first_l, const Storage &storage) const {
        each(first_l, [&](int, int set, int l, Number *at) {
            if (l >= first_stored_ && l <= last_stored_)
                *at = is_live(l) ? cleaned(storage[set][order_][slot(l - first_l)]) : Number{0, 0};
        });
    }

  private:
    DEVICE_INLINE bool is_live(int l) const { return l >= lowest_ && l <= lmax_; }
    DEVICE_INLINE Number cleaned(Number value) const { return {value.re, real_ ? 0 : value.im}; }

    template <typename Visit>
    DEVICE_INLINE void each(int first_l, Visit visit) const {
#pragma unroll
        for (int i = 0; i < 2 * RUN; i++) {
            const int l = first_l + i / 2 * WARP + degree_;
            visit(i / 2, i % 2, l, sets_ + i % 2 * modes_.count + l * int64_t(step_));
        }
    }

    const spi_modes &modes_;
    int lmax_;
    bool dense_;
    int order_;
    int degree_;
    int lowest_;
    int first_stored_;
    int last_stored_;
    int step_;
    bool real_;
    Number *sets_;
};

// Synthesis sweeps from the top degree down, and its adjoint from the bottom up.
template <typename Real, bool ADJOINT>
DEVICE_INLINE void rotate_tile(const legendre_job &job, int m, int first_l, Lines<Real> &kept,
                               Complex<Real> *first_set, Complex<Real> *second_set) {
    const int sweeps = min(m, job.spin);
    const int mu = abs(m - job.spin);
    const auto degree = [](int i) {
        const int in_turn = int(threadIdx.x) % WARP * RUN + i;
        return ADJOINT ? in_turn : TILE - 1 - in_turn;
    };
    Lines<Real> values[RUN];
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        const Complex<Real> e = first_set[Tile<Real>::slot(degree(i))];
        const Complex<Real> b = second_set[Tile<Real>::slot(degree(i))];
        const Real sign = i % 2 ? -1 : 1;
        values[i][0] = e.re - b.im;
        values[i][1] = e.im + b.re;
        values[i][2] = (e.re + b.im) * sign;
        values[i][3] = (e.im - b.re) * sign;
    }
    for (int done = 0; done < sweeps; done++) {
        const int number = ADJOINT ? done : sweeps - 1 - done;
        Rotation<Real> rotations[RUN];
#pragma unroll
        for (int i = 0; i < RUN; i++)
            rotations[i] = {first_l + degree(i) - mu - number - 1, mu, mu + 2 * number};
        sweep(rotations, values, kept, number);
    }
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        const Real sign = i % 2 ? -1 : 1;
        const Complex<Real> plus = {values[i][0], values[i][1]};
        const Complex<Real> minus = Complex<Real>{values[i][2], values[i][3]} * sign;
        first_set[Tile<Real>::slot(degree(i))] = (plus + minus) * Real(-0.5);
        second_set[Tile<Real>::slot(degree(i))] = rotate(plus - minus, 4) * Real(0.5);
    }
}

template <typename Real, bool ADJOINT>
__global__ __launch_bounds__(ORDERS<Real> *WARP, sizeof(Real) == 4 ? 2 : 3) void rotate_spin(
    const __grid_constant__ SpinJob spin_job) {
    __shared__ typename Tile<Real>::Storage storage;
    const legendre_job &job = spin_job.legendre;
    const spi_modes &given = job.given;
    const int warp = int(threadIdx.x) / WARP;
    BlockIndex block;
    const int first_position = block.take(spin_job.order_tiles) * ORDERS<Real>;
    const Tile<Real> source(job, ADJOINT, block.rest(), first_position);
    const Tile<Real> target(job, !ADJOINT, block.rest(), first_position);
    const int least_m = given.first_order + first_position * given.order_step;
    const int bottom = max(least_m - job.spin, 0);
    // The rotated set has places above lmax for the orders below the spin.
    const int top = int(given.lmax) + (least_m < job.spin ? 2 * job.spin : 0);
    const int tiles = (top - bottom) / TILE + 1;
    const auto first_l = [=](int turn) {
        return bottom + (ADJOINT ? turn : tiles - 1 - turn) * TILE;
    };

    if (ADJOINT && given.layout == GEODET_LAYOUT_DENSE)
        for (int l = bottom - TILE; l > -TILE; l -= TILE)
            target.write(l, storage);
    Lines<Real> kept = {};
    typename Tile<Real>::Held held;
    source.read(first_l(0), held);
    for (int turn = 0; turn < tiles; turn++) {
        source.share(held, storage);
        __syncthreads();
        if (turn + 1 < tiles)
            source.read(first_l(turn + 1), held);
        rotate_tile<Real, ADJOINT>(job, least_m + warp * given.order_step, first_l(turn), kept,
                                   storage[0][warp], storage[1][warp]);
        __syncthreads();
        target.write(first_l(turn), storage);
        __syncthreads();
    }
}

} // namespace

cudaError_t legendre_rotate(const legendre_job *job, bool adjoint, cudaStream_t stream) {
    const int orders = job->is_double ? ORDERS<double> : ORDERS<float>;
    const SpinJob spin_job = {*job, int(divide_up(job->modes.orders, orders))};
    const auto kernel = job->is_double
                            ? (adjoint ? rotate_spin<double, true> : rotate_spin<double, false>)
                            : (adjoint ? rotate_spin<float, true> : rotate_spin<float, false>);
    return launch(kernel, int64_t(spin_job.order_tiles) * (job->maps / 2), unsigned(orders * WARP),
                  stream, spin_job);
}

// Enough of CUDA C++ for a host compiler to build the kernels.
#ifndef GEODET_STANDIN_CUDA_RUNTIME_H
#define GEODET_STANDIN_CUDA_RUNTIME_H

#include <standin.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the names are CUDA's
#define __global__
#define __host__
#define __device__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __shared__ thread_local

using std::fabs;
using std::floor;
using std::fma;
using std::fmax;
using std::fmin;
using std::fmod;
using std::isfinite;
using std::max;
using std::min;
using std::sqrt;

struct alignas(16) double2 {
    double x;
    double y;
};

struct alignas(16) float4 {
    float x;
    float y;
    float z;
    float w;
};

struct alignas(16) uint4 {
    unsigned x;
    unsigned y;
    unsigned z;
    unsigned w;
};

struct dim3 {
    unsigned x;
    unsigned y;
    unsigned z;
    constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1) noexcept
        : x(width), y(height), z(depth) {}
};

inline thread_local dim3 blockIdx;
inline thread_local dim3 blockDim;
inline thread_local double2 dynamic_shared[STANDIN_SHARED_BYTES / sizeof(double2)];

inline dim3 thread_index() {
    const unsigned flat = standin_thread();
    return {flat % blockDim.x, flat / blockDim.x % blockDim.y, flat / blockDim.x / blockDim.y};
}
#define threadIdx (thread_index())

inline bool any_of(const double *values, unsigned count) {
    return std::any_of(values, values + count, [](double value) { return value != 0; });
}
inline void __syncthreads() {
    standin_gather_block(0);
}
inline int __syncthreads_or(int vote) {
    return any_of(standin_gather_block(vote), blockDim.x);
}
inline void __syncwarp() {
    standin_gather_warp(0);
}
inline int __any_sync(unsigned, int vote) {
    return any_of(standin_gather_warp(vote), 32);
}
inline double __shfl_sync(unsigned, double value, int lane) {
    return standin_gather_warp(value)[lane];
}
inline double __shfl_xor_sync(unsigned lanes, double value, int mask) {
    return __shfl_sync(lanes, value, int(standin_thread() % 32) ^ mask);
}

template <typename Value>
Value __ldg(const Value *from) {
    return *from;
}

template <typename Vector>
void __stwb(Vector *to, Vector value) {
    *to = value;
}

inline unsigned __ballot_sync(unsigned, int vote) {
    const double *votes = standin_gather_warp(vote);
    unsigned lanes = 0;
    for (int lane = 0; lane < 32; lane++)
        lanes |= unsigned(votes[lane] != 0) << lane;
    return lanes;
}

inline unsigned __match_any_sync(unsigned, int value) {
    const double *values = standin_gather_warp(value);
    unsigned lanes = 0;
    for (int lane = 0; lane < 32; lane++)
        lanes |= unsigned(values[lane] == value) << lane;
    return lanes;
}

inline int __popc(unsigned value) {
    return __builtin_popcount(value);
}

inline int __ffs(int value) {
    return __builtin_ffs(value);
}

inline int __clz(int value) {
    return value ? __builtin_clz(unsigned(value)) : 32;
}

inline int __clzll(long long value) {
    return value ? __builtin_clzll(uint64_t(value)) : 64;
}

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return unsigned((uint64_t(high) << 32 | low) << shift >> 32);
}

inline unsigned __brev(unsigned value) {
    unsigned reversed = 0;
    for (int bit = 0; bit < 32; bit++)
        reversed = reversed << 1 | (value >> bit & 1);
    return reversed;
}

inline int __double2hiint(double value) {
    int64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return int(bits >> 32);
}

template <typename To, typename From>
To same_bits(From from) {
    To to;
    std::memcpy(&to, &from, sizeof to);
    return to;
}
inline float __uint_as_float(unsigned bits) {
    return same_bits<float>(bits);
}
inline unsigned __float_as_uint(float value) {
    return same_bits<unsigned>(value);
}
inline double __longlong_as_double(long long bits) {
    return same_bits<double>(bits);
}
inline long long __double_as_longlong(double value) {
    return same_bits<long long>(value);
}
inline float __int_as_float(int bits) {
    return __uint_as_float(unsigned(bits));
}
inline int __float_as_int(float value) {
    return int(__float_as_uint(value));
}
inline double __dmul_rn(double a, double b) {
    return a * b;
}
inline float __fadd_rn(float a, float b) {
    return a + b;
}
inline float __fmul_rn(float a, float b) {
    return a * b;
}
inline float __fdiv_rn(float a, float b) {
    return a / b;
}
inline float __fdividef(float a, float b) {
    return a / b;
}
inline double __dadd_rn(double a, double b) {
    return a + b;
}
inline double __ddiv_rn(double a, double b) {
    return a / b;
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

// Shows `look` what each lane of the warp points to.
template <typename Item, typename Look>
void look_at_lanes(const Item *own, Look look) {
    const double *lanes = standin_gather_warp(same_bits<double>(own));
    look([lanes](unsigned lane) -> const Item & { return *same_bits<const Item *>(lanes[lane]); });
    __syncwarp();
}

// As the tensor cores round a float32 sum.
inline float toward_zero(double sum) {
    const auto nearest = float(sum);
    return std::fabs(nearest) > std::fabs(sum) ? __uint_as_float(__float_as_uint(nearest) - 1)
                                               : nearest;
}

// The products of mma.cuh. Those in float32 read only TF32's bits.
template <typename Real>
void standin_multiply(Real (&c)[4], const Real (&a)[4], Real b0, Real b1) {
    double own[] = {a[0], a[1], a[2], a[3], b0, b1};
    for (double &value : own)
        value = sizeof(Real) == 8 ? value
                                  : __uint_as_float(__float_as_uint(float(value)) & 0xffffe000U);
    const unsigned lane = standin_thread() % 32;
    look_at_lanes(&own, [&](auto of) {
        for (unsigned i = 0; i < 4; i++) {
            double sum = c[i];
            for (unsigned k = 0; k < 8; k++)
                sum += of(lane / 4 * 4 + k % 4)[k / 4 * 2 + i / 2] *
                       of(lane % 4 * 8 + i % 2 * 4 + k % 4)[4 + k / 4];
            c[i] = Real(sizeof(Real) == 8 ? sum : toward_zero(sum));
        }
    });
}

inline void atomicMax(unsigned long long *to, unsigned long long value) {
    *to = max(*to, value);
}

template <typename Number>
Number atomicAdd(Number *to, std::common_type_t<Number> value) {
    *to += value;
    return *to - value;
}

inline cudaError_t cudaGetLastError() {
    return cudaSuccess;
}

inline cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t stream) {
    STANDIN_MAY_FAIL(cudaErrorUnknown);
    standin_count_launch(stream, &to, sizeof to);
    std::memset(to, byte, bytes);
    return cudaSuccess;
}

inline double rsqrt(double value) {
    return 1 / std::sqrt(value);
}

inline float rsqrtf(float value) {
    return 1 / std::sqrt(value);
}

inline void sincospi(double half_turns, double *sine, double *cosine) {
    *sine = double(sinl(M_PIl * half_turns));
    *cosine = double(cosl(M_PIl * half_turns));
}

template <typename Job>
cudaError_t cudaFuncSetAttribute(void (*)(Job), cudaFuncAttribute, int bytes) {
    STANDIN_MAY_FAIL(cudaErrorUnknown);
    standin_device();
    return bytes <= STANDIN_SHARED_BYTES ? cudaSuccess : cudaErrorInvalidConfiguration;
}

struct cudaFuncAttributes {};

template <typename Job>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *, void (*)(Job)) {
    STANDIN_MAY_FAIL(cudaErrorUnknown);
    standin_device();
    return cudaSuccess;
}

struct cudaLaunchConfig_t {
    dim3 gridDim;
    dim3 blockDim;
    size_t dynamicSmemBytes;
    cudaStream_t stream;
};

template <typename Job>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(Job),
                               const Job &job) {
    STANDIN_MAY_FAIL(cudaErrorUnknown);
    const dim3 blocks = config->gridDim;
    const dim3 threads = config->blockDim;
    const size_t shared_bytes = config->dynamicSmemBytes;
    const unsigned count = threads.x * threads.y * threads.z;
    if (blocks.x == 0 || count == 0 || count > 1024 || shared_bytes > STANDIN_SHARED_BYTES)
        return cudaErrorInvalidConfiguration;
    auto body = [&] { kernel(job); };
    standin_count_launch(config->stream, &job, sizeof job);
    blockDim = threads;
    for (blockIdx.x = 0; blockIdx.x < blocks.x; blockIdx.x++) {
        std::memset(static_cast<void *>(dynamic_shared), 0xff, shared_bytes);
        standin_run_block(
            count, [](void *run) { (*static_cast<decltype(body) *>(run))(); }, &body);
    }
    return cudaSuccess;
}

#endif

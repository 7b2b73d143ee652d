#include "speeds.h"

#include "cases/buffer.h"
#include "support/cli.h"

#include <math.h>
#include <omp.h>
#include <string.h>

enum { TRIES = 10, CHAINS = 12, STEPS = 1 << 19, THREADED_BYTES = 1 << 20 };
/* A GPU ends a shorter copy within the noise of waiting for it. */
enum { SHORTEST_DEVICE_COPY = 128 << 20 };
/* Past this size no cache helps, and the copy might not fit. */
enum { LONGEST_COPY = 1 << 30 };

/* The library's copy on the host has one thread, and the back ends have all. */
static geodet_status copy(const geodet_array *from, const geodet_array *to, void *stream) {
    if (from->device != GEODET_HOST)
        return geodet_array_copy(from, to, stream);
    const int64_t bytes = from->shape[0];
    const int parts = bytes < THREADED_BYTES ? 1 : omp_get_max_threads();
#pragma omp parallel for if (parts > 1)
    for (int part = 0; part < parts; part++) {
        const int64_t start = bytes * part / parts;
        memcpy((char *)to->data + start, (const char *)from->data + start,
               (size_t)(bytes * (part + 1) / parts - start));
    }
    return GEODET_OK;
}

/* The first two copies, one each way, bring the pages in. */
static geodet_status fastest_copy(const target *where, const case_buffer *pair, int64_t bytes,
                                  double *seconds) {
    geodet_array arrays[2] = {pair[0].array, pair[1].array};
    arrays[0].shape[0] = arrays[1].shape[0] = bytes;
    *seconds = INFINITY;
    for (int i = -2; i < TRIES; i++) {
        const double start = seconds_now();
        TRY(copy(&arrays[i & 1], &arrays[!(i & 1)], where->stream));
        if (i >= 0)
            *seconds = fmin(*seconds, seconds_now() - start);
    }
    return GEODET_OK;
}

/* Each copy waits for the device. Left in, that wait would flatter what it is compared with. */
static geodet_status measure(const target *where, case_buffer *pair, int64_t bytes,
                             double *seconds) {
    const geodet_array shape = {NULL, GEODET_BOOL, where->device, 1, {bytes}};
    double waiting = 0;
    TRY(buffer_allocate(&pair[0], shape, false));
    TRY(buffer_allocate(&pair[1], shape, false));
    TRY(fastest_copy(where, pair, bytes, seconds));
    TRY(fastest_copy(where, pair, 1, &waiting));
    *seconds = fmax(0, *seconds - waiting);
    return GEODET_OK;
}

static int64_t bytes_to_time(const target *where, int64_t wanted) {
    if (wanted > LONGEST_COPY)
        return LONGEST_COPY;
    return where->device != GEODET_HOST && wanted < SHORTEST_DEVICE_COPY ? SHORTEST_DEVICE_COPY
                                                                         : wanted;
}

geodet_status time_copy(const target *where, int64_t traffic, double *seconds) {
    case_buffer pair[2] = {0};
    const int64_t wanted = (traffic + 1) / 2;
    const int64_t timed = bytes_to_time(where, wanted);
    const geodet_status status = measure(where, pair, timed, seconds);
    if (status == GEODET_OK)
        *seconds *= (double)wanted / (double)timed;
    buffer_free(&pair[0]);
    buffer_free(&pair[1]);
    return status;
}

#define UNROLLED _Pragma("GCC unroll 12")

/* Runs enough independent chains of float64 multiply-adds to fill the units, and counts them. The
 * volatile keeps the compiler from knowing or dropping the values. */
#define SPIN(lanes)                                                                                \
    typedef double vector __attribute__((vector_size(sizeof(double) * (lanes))));                  \
    volatile double opaque = 0.5;                                                                  \
    const vector half = opaque - (vector){0};                                                      \
    vector chains[CHAINS];                                                                         \
    for (int i = 0; i < CHAINS; i++)                                                               \
        chains[i] = half + opaque;                                                                 \
    for (int step = 0; step < STEPS; step++) {                                                     \
        UNROLLED                                                                                   \
        for (int i = 0; i < CHAINS; i++)                                                           \
            chains[i] = chains[i] * half + half;                                                   \
    }                                                                                              \
    for (int i = 0; i < CHAINS; i++)                                                               \
        for (int lane = 0; lane < (lanes); lane++)                                                 \
            opaque = chains[i][lane];                                                              \
    return (double)STEPS * CHAINS * (lanes)

#ifdef __x86_64__
__attribute__((target("avx512f"))) static double spin_avx512(void) {
    SPIN(8);
}

__attribute__((target("avx2,fma"))) static double spin_avx2(void) {
    SPIN(4);
}
#endif

static double spin(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return spin_avx512();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return spin_avx2();
#endif
    SPIN(2);
}

static double host_float64_rate(void) {
    double best = 0;
    for (int i = 0; i < TRIES; i++) {
        const double start = seconds_now();
        double operations = 0;
#pragma omp parallel reduction(+ : operations)
        operations += spin();
        best = fmax(best, operations / (seconds_now() - start));
    }
    return best;
}

double arithmetic_rate(const target *where, geodet_dtype precision) {
    const bool single = precision == GEODET_FLOAT32;
    if (where->device != GEODET_HOST)
        return single ? where->hardware.float32_rate : where->hardware.float64_rate;
    /* A vector holds twice as many float32. */
    return (single ? 2 : 1) * host_float64_rate();
}

#include "plan.h"

#include "runtime/runtime.h"
#include "runtime/sizes.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Where m > l sin(theta), lambda(l, m) is about exp(-decay) by the WKB approximation. */
static double decay(double l, double m, const spi_ring_pair *pair) {
    const double turning = (l + 0.5) * pair->sine;
    if (m <= turning)
        return 0;
    const double excess = sqrt((m - turning) * (m + turning));
    const double width = sqrt((l + 0.5 - m) * (l + 0.5 + m));
    return m * log((m * pair->cosine + excess) / (pair->sine * width)) -
           (l + 0.5) * log(((l + 0.5) * pair->cosine + excess) / width);
}

geodet_status legendre_check_band(const spi_sht_problem *problem, spi_error *error) {
    /* On the equator the recurrence's error grows like lmax^1.5. Measured at nside 1, it reaches
     * the contract's bound at lmax 8000; more rings dilute it. */
    const int64_t highest = 1024 * problem->pair_count;
    if (problem->modes.lmax <= highest)
        return GEODET_OK;
    return SPI_FAIL(error, GEODET_ERROR_UNSUPPORTED,
                    "lmax: on so few rings, cuda is accurate up to %" PRId64 ", got %" PRId64
                    "; the reference back end has no such limit",
                    highest, problem->modes.lmax);
}

int32_t legendre_reach(const spi_sht_problem *problem, const spi_ring_pair *pair) {
    /* exp(-40) is 4e-18 and exp(-21) is 8e-10: far below one rounding of the result. */
    const double negligible = problem->precision == GEODET_FLOAT64 ? 40 : 21;
    int64_t kept = 0;
    int64_t dropped = problem->modes.lmax + 1;
    while (dropped - kept > 1) {
        const int64_t m = (kept + dropped) / 2;
        if (decay((double)problem->modes.lmax, (double)m, pair) < negligible)
            kept = m;
        else
            dropped = m;
    }
    return (int32_t)kept;
}

static int32_t m_limit(const spi_sht_problem *problem, const spi_ring_pair *pair) {
    /* A spin moves the turning point by no more than itself. */
    const int64_t held = problem->drops_orders ? pair->length / 2 : problem->modes.mmax;
    return (int32_t)smaller(legendre_reach(problem, pair) + problem->spin,
                            smaller(held, problem->modes.mmax));
}

void legendre_m_limits(const spi_sht_problem *problem, int32_t *m_limits) {
    for (int64_t i = 0; i < problem->pair_count; i++)
        m_limits[i] =
            (int32_t)larger(m_limit(problem, &problem->pairs[i]), i ? m_limits[i - 1] : 0);
}

legendre_pair legendre_describe_pair(const spi_ring_pair *pair) {
    const long double cosine = pair->cosine;
    /* A pole moves by far less than any rounding, so that its logarithm is finite. */
    const long double versine = fmaxl(pair->versine, 0x1p-400L);
    const long double sine_squared = versine * (2 - versine);
    /* The seed multiplies the logarithm by m, so it must be accurate near the equator too. */
    const long double log_squared = cosine < 0.7L ? log1pl(-cosine * cosine) : logl(sine_squared);
    return (legendre_pair){.cosine = pair->cosine,
                           .sine_squared = (double)sine_squared,
                           .cosine_squared = pair->cosine * pair->cosine,
                           .log2_sine = (double)(log_squared / (2 * M_LN2l))};
}

static spi_modes mixed_modes(const spi_sht_problem *problem) {
    spi_modes modes = problem->modes;
    if (problem->spin == 0)
        return modes;
    modes.lmax += problem->spin;
    modes.layout = GEODET_LAYOUT_PACKED;
    const int64_t last_m = modes.first_order + (int64_t)(modes.orders - 1) * modes.order_step;
    modes.count = modes.orders * (2 * modes.lmax + 2 - modes.first_order - last_m) / 2;
    return modes;
}

/* If the first pair is on the poles, in float64, takes it from the one order that is not 0 there.
 */
static int32_t take_pole(const spi_sht_problem *problem, legendre_order *orders) {
    const spi_modes *modes = &problem->modes;
    if (problem->precision != GEODET_FLOAT64 || problem->pairs[0].versine != 0 ||
        problem->spin > modes->mmax || problem->spin % modes->order_step != modes->first_order)
        return -1;
    const int32_t position = problem->spin / modes->order_step;
    orders[position].on_pole = true;
    orders[position].first_pair = 1;
    return position;
}

legendre_job legendre_describe(const spi_sht_problem *problem, const cuda_hardware *hardware,
                               const int32_t *m_limits, legendre_order *orders) {
    legendre_job job = {.given = problem->modes,
                        .modes = mixed_modes(problem),
                        .spin = problem->spin,
                        .pair_count = (int32_t)problem->pair_count,
                        .is_double = problem->precision == GEODET_FLOAT64};
    job.allows_halves =
        hardware->float16_cores && !job.is_double && job.modes.lmax <= LEGENDRE_HALF_LMAX;
    job.spares_float64 = job.allows_halves && hardware->slow_float64;
    int32_t first_pair = 0;
    int64_t mu = 0;
    long double norm_squared = 1 / (4 * M_PIl); /* of lambda(mu, mu) / sin(theta)^mu */
    for (int32_t position = 0; position < job.modes.orders; position++) {
        const int32_t m = job.modes.first_order + position * job.modes.order_step;
        while (first_pair < problem->pair_count && m_limits[first_pair] < m)
            first_pair++;
        for (; mu < abs(m - problem->spin); mu++)
            norm_squared *= (long double)(2 * mu + 3) / (long double)(2 * mu + 2);
        for (; mu > abs(m - problem->spin); mu--)
            norm_squared *= (long double)(2 * mu) / (long double)(2 * mu + 1);
        const double seed = (double)sqrtl(norm_squared * (long double)(2 * mu + 3));
        orders[position] = (legendre_order){
            .row = job.rows,
            .seed = m % 2 && !problem->plain_phase ? -seed : seed,
            .sine_power = (int32_t)mu,
            .m = m,
            .position = position,
            .rows = (int32_t)round_up((job.modes.lmax - m) / 2 + 1, LEGENDRE_CHUNK),
            .first_pair = first_pair};
        job.rows += orders[position].rows;
    }
    job.pole_order = take_pole(problem, orders);
    return job;
}

/* Below three maps, a tile wastes more than the tensor cores gain. Up to four, splitting the
 * functions into halves costs more than multiplying them whole. */
legendre_method legendre_choose_method(const legendre_job *job, const cuda_hardware *hardware) {
    /* Below it, the cubics would save less than their launch costs, and use up the contract. */
    enum { LEAST_CUBIC_LMAX = 400 };
    if (job->spares_float64)
        return LEGENDRE_HALVES;
    if (job->maps < 3)
        return hardware->float64_cores && job->modes.lmax >= LEAST_CUBIC_LMAX ? LEGENDRE_CUBIC
                                                                              : LEGENDRE_SCALAR;
    if (hardware->float64_cores && (!job->allows_halves || job->maps <= LEGENDRE_TENSOR_MAPS))
        return LEGENDRE_TENSOR;
    return job->allows_halves ? LEGENDRE_HALVES : LEGENDRE_SCALAR;
}

/* A few times the warps that the device holds, so that few of them idle at the end. */
static int64_t wanted_warps(legendre_method method, const cuda_hardware *hardware) {
    return (int64_t)hardware->multiprocessors * (method == LEGENDRE_SCALAR ? 36 : 24);
}

int64_t legendre_spare_maps(const legendre_job *job, const cuda_hardware *hardware) {
    /* A warp of the float16 kernels has twice the maps, in half the bytes each. */
    const int64_t maps_per_warp = job->method == LEGENDRE_SCALAR  ? 1
                                  : job->method == LEGENDRE_CUBIC ? job->maps
                                                                  : LEGENDRE_TENSOR_MAPS;
    return wanted_warps(job->method, hardware) * maps_per_warp / job->modes.orders;
}

/* Large groups spread each step's fixed cost, and small ones fill the device. */
static void shape_scalar(legendre_job *job, const cuda_hardware *hardware) {
    const int64_t warps_per_group = (int64_t)job->modes.orders * job->maps;
    job->group_pairs = 256;
    while (job->group_pairs > 64 &&
           (job->group_pairs >= 2 * job->pair_count ||
            warps_per_group * divide_up(job->pair_count, job->group_pairs) <
                wanted_warps(job->method, hardware) / 2))
        job->group_pairs /= 2;
}

/* Gives the copies that would fill the device. */
static int64_t shape_cubic(legendre_job *job, const cuda_hardware *hardware) {
    job->group_pairs = LEGENDRE_CUBIC_WARPS * LEGENDRE_CUBIC_ADJOINT_PAIRS * 32;
    return divide_up(wanted_warps(job->method, hardware),
                     (int64_t)LEGENDRE_CUBIC_WARPS * job->modes.orders);
}

/* How many octets of maps should share the functions, which cost about as much as one more. The
 * adjoint's groups grow with its tiles, so on few rings a wide one would be mostly empty. */
static int32_t choose_octets(const legendre_job *job, bool adjoint) {
    const int64_t octets = divide_up(job->maps, LEGENDRE_HALF_MAPS);
    int32_t best = 1;
    int64_t least = INT64_MAX;
    for (int32_t tile = 4; tile > 0; tile /= 2) {
        const int64_t pairs = round_up(job->pair_count, adjoint ? 32 * tile : 32);
        const int64_t cost = divide_up(octets, tile) * (tile + 1) * pairs;
        best = cost < least ? tile : best;
        least = smaller(cost, least);
    }
    return best;
}

/* Gives the copies that would fill the device. It holds fewer warps of the wider kernels. */
static int64_t shape_halves(legendre_job *job, const cuda_hardware *hardware) {
    const int32_t warps = choose_octets(job, true);
    job->tile_maps = choose_octets(job, false) * LEGENDRE_HALF_MAPS;
    job->group_pairs = warps * 32;
    return divide_up(2 * wanted_warps(job->method, hardware) / warps,
                     divide_up(job->maps, LEGENDRE_HALF_MAPS) * job->modes.orders);
}

void legendre_choose_kernel(legendre_job *job, const cuda_hardware *hardware, int64_t room_maps) {
    int64_t copies = room_maps / job->maps;
    if (job->method == LEGENDRE_SCALAR) {
        shape_scalar(job, hardware);
    } else if (job->method == LEGENDRE_CUBIC) {
        copies = smaller(copies, shape_cubic(job, hardware));
    } else if (job->method == LEGENDRE_HALVES) {
        copies = smaller(2 * room_maps / job->maps, shape_halves(job, hardware));
    } else {
        job->tile_maps = (int32_t)smaller((int64_t)1 << log2_up(job->maps), LEGENDRE_WIDEST_TILE);
        job->group_pairs = LEGENDRE_TENSOR_PAIRS;
    }
    job->copies = (int32_t)smaller(copies, divide_up(job->pair_count, job->group_pairs));
}

typedef cudaError_t legendre_launch(const legendre_job *, bool, cudaStream_t);

cudaError_t legendre_run(const legendre_job *job, bool adjoint, cudaStream_t stream) {
    legendre_launch *const methods[][2] = {
        [LEGENDRE_SCALAR] = {legendre_mix, legendre_scalar},
        [LEGENDRE_CUBIC] = {legendre_mix_cubic, legendre_cubic},
        [LEGENDRE_TENSOR] = {legendre_mix, legendre_tensor},
        [LEGENDRE_HALVES] = {legendre_mix_halves, legendre_halves}};
    legendre_launch *const *method = methods[job->method];
    legendre_launch *const rotate = job->spin ? legendre_rotate : NULL;
    legendre_launch *const pole = job->pole_order >= 0 ? legendre_pole : NULL;
    legendre_launch *const steps[2][4] = {{rotate, method[0], method[1], pole},
                                          {method[1], pole, method[0], rotate}};
    for (int i = 0; i < 4; i++)
        if (steps[adjoint][i])
            RETURN_IF_FAILED(steps[adjoint][i](job, adjoint, stream));
    return cudaSuccess;
}

#include "plan.h"

#include "runtime/runtime.h"
#include "runtime/sizes.h"

#include <inttypes.h>
#include <math.h>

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

static int32_t m_limit(const spi_sht_problem *problem, const spi_ring_pair *pair) {
    /* exp(-40) is 4e-18 and exp(-21) is 8e-10: far below one rounding of the result. */
    const double negligible = problem->precision == GEODET_FLOAT64 ? 40 : 21;
    int64_t kept = 0;
    int64_t dropped = problem->modes.mmax + 1;
    while (dropped - kept > 1) {
        const int64_t m = (kept + dropped) / 2;
        if (decay((double)problem->modes.lmax, (double)m, pair) < negligible)
            kept = m;
        else
            dropped = m;
    }
    /* A spin moves the turning point by no more than itself. */
    const int64_t held = problem->drops_orders ? pair->length / 2 : problem->modes.mmax;
    return (int32_t)smaller(kept + problem->spin, smaller(held, problem->modes.mmax));
}

void legendre_m_limits(const spi_sht_problem *problem, int32_t *m_limits) {
    for (int64_t i = 0; i < problem->pair_count; i++)
        m_limits[i] =
            (int32_t)larger(m_limit(problem, &problem->pairs[i]), i ? m_limits[i - 1] : 0);
}

static legendre_pair describe_pair(const spi_ring_pair *pair, bool has_spin) {
    const long double cosine = pair->cosine;
    /* A pole moves by far less than any rounding, so that its logarithms are finite. */
    const long double versine = fmaxl(pair->versine, 0x1p-400L);
    const long double sine_squared = versine * (2 - versine);
    /* The seed multiplies the logarithm by m, so it must be accurate near the equator too. */
    const long double log_squared = cosine < 0.7L ? log1pl(-cosine * cosine) : logl(sine_squared);
    return (legendre_pair){.cosine = pair->cosine,
                           .sine_squared = (double)sine_squared,
                           .variable = has_spin ? pair->cosine : pair->cosine * pair->cosine,
                           .variable_less_1 = (double)-(has_spin ? versine : sine_squared),
                           .log2_sine = (double)(log_squared / (2 * M_LN2l)),
                           .log2_sides = {(double)log2l(versine), (double)log2l(2 - versine)}};
}

/* With j the larger of m and s and k the smaller, the first function is
 * sqrt((2 j + 1) / (4 pi) binomial(2 j, j + k)) / 2^j sin(theta)^(j - k) (1 -+ x)^k. `norm_squared`
 * is the square of its constant for j = m and k = 0. */
static void describe_spin_columns(const spi_sht_problem *problem, long double norm_squared,
                                  legendre_order *columns) {
    legendre_order *first = &columns[0];
    const int64_t m = first->m;
    const int64_t j = larger(m, problem->spin);
    const int64_t k = smaller(m, problem->spin);
    for (int64_t l = m; l < j; l++)
        norm_squared *= (long double)(2 * l + 3) / (long double)(2 * l + 2);
    for (int64_t i = 1; i <= k; i++)
        norm_squared *= (long double)(j + 1 - i) / (long double)(j + i);
    first->seed = copysign((double)sqrtl(norm_squared), first->seed);
    first->sine_power = (int32_t)(j - k);
    first->side_power = (int32_t)k;
    first->rows = (int32_t)round_up(larger(problem->modes.lmax + 1 - j, 0), LEGENDRE_CHUNK);
    legendre_order *second = &columns[1];
    *second = *first;
    second->side = 1;
    second->row += first->rows;
    second->seed *= k % 2 ? -1 : 1;
    if (m == 0) /* the two are one function, and have the same entries */
        second->first_pair = (int32_t)problem->pair_count;
}

int64_t legendre_describe(const spi_sht_problem *problem, const int32_t *m_limits,
                          legendre_pair *pairs, legendre_order *orders) {
    for (int64_t i = 0; i < problem->pair_count; i++)
        pairs[i] = describe_pair(&problem->pairs[i], problem->spin);

    const int components = problem->spin ? 2 : 1;
    int64_t row = 0;
    int32_t first_pair = 0;
    long double norm_squared = 1 / (4 * M_PIl); /* of lambda(m, m) / sin(theta)^m */
    for (int64_t m = 0; m <= problem->modes.mmax; m++) {
        while (first_pair < problem->pair_count && m_limits[first_pair] < m)
            first_pair++;
        const double seed = (double)sqrtl(norm_squared * (long double)(2 * m + 3));
        const int64_t rows = round_up((problem->modes.lmax - m) / 2 + 1, LEGENDRE_CHUNK);
        if (m % problem->modes.order_step == problem->modes.first_order) {
            *orders = (legendre_order){.row = components * row,
                                       .step_row = row,
                                       .seed = m % 2 && !problem->plain_phase ? -seed : seed,
                                       .sine_power = (int32_t)m,
                                       .m = (int32_t)m,
                                       .position = (int32_t)(m / problem->modes.order_step),
                                       .rows = (int32_t)rows,
                                       .first_pair = first_pair};
            if (problem->spin)
                describe_spin_columns(problem, norm_squared, orders);
            row += orders->rows;
            orders += components;
        }
        norm_squared *= (long double)(2 * m + 3) / (long double)(2 * m + 2);
    }
    /* With a spin above lmax there is no row, but sizes are divided by it. */
    return components * larger(row, 1);
}

int32_t legendre_take_pole(const spi_sht_problem *problem, legendre_order *orders) {
    const spi_modes *modes = &problem->modes;
    if (problem->precision != GEODET_FLOAT64 || problem->pairs[0].versine != 0 ||
        problem->spin > modes->mmax || problem->spin % modes->order_step != modes->first_order)
        return -1;
    const int32_t column = problem->spin ? 2 * (int32_t)(problem->spin / modes->order_step) + 1 : 0;
    orders[column].on_pole = true;
    orders[column].first_pair = 1;
    return column;
}

bool legendre_can_use_halves(const spi_sht_problem *problem, const cuda_hardware *hardware) {
    return hardware->float16_cores && problem->precision == GEODET_FLOAT32 && !problem->spin &&
           problem->modes.lmax <= LEGENDRE_HALF_LMAX;
}

/* Below three maps, a tile wastes more than the tensor cores gain. Up to four, splitting the
 * functions into halves costs more than multiplying them whole. */
legendre_method legendre_choose_method(const legendre_job *job, const cuda_hardware *hardware) {
    if (job->maps < 3)
        return LEGENDRE_SCALAR;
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
    const int64_t maps_per_warp = job->method == LEGENDRE_SCALAR ? 1 : LEGENDRE_TENSOR_MAPS;
    return wanted_warps(job->method, hardware) * maps_per_warp / job->columns;
}

/* Large groups spread each step's fixed cost, and small ones fill the device. */
static void shape_scalar(legendre_job *job, const cuda_hardware *hardware) {
    const int64_t warps_per_group = (int64_t)job->columns * job->maps;
    job->group_pairs = 256;
    while (job->group_pairs > 64 &&
           (job->group_pairs >= 2 * job->pair_count ||
            warps_per_group * divide_up(job->pair_count, job->group_pairs) <
                wanted_warps(job->method, hardware) / 2))
        job->group_pairs /= 2;
}

/* Each tile makes the functions anew, which costs about as much as one more warp's maps. */
static int64_t tiling_cost(int64_t octets, int32_t warps) {
    return divide_up(octets, warps) * (warps + 1);
}

/* Gives the copies that would fill the device. It holds fewer warps of the wider kernels. */
static int64_t shape_halves(legendre_job *job, const cuda_hardware *hardware) {
    const int64_t octets = divide_up(job->maps, LEGENDRE_HALF_MAPS);
    int32_t warps = 4;
    while (warps > 1 && tiling_cost(octets, warps / 2) < tiling_cost(octets, warps))
        warps /= 2;
    job->tile_maps = warps * LEGENDRE_HALF_MAPS;
    job->group_pairs = warps * 32;
    return divide_up(2 * wanted_warps(job->method, hardware) / warps, octets * job->columns);
}

void legendre_choose_kernel(legendre_job *job, const cuda_hardware *hardware, int64_t room_maps) {
    int64_t copies = room_maps / job->maps;
    if (job->method == LEGENDRE_SCALAR) {
        shape_scalar(job, hardware);
    } else if (job->method == LEGENDRE_HALVES) {
        copies = smaller(2 * room_maps / job->maps, shape_halves(job, hardware));
    } else {
        job->tile_maps = (int32_t)smaller((int64_t)1 << log2_up(job->maps), LEGENDRE_WIDEST_TILE);
        job->group_pairs = LEGENDRE_TENSOR_PAIRS;
    }
    job->copies = (int32_t)smaller(copies, divide_up(job->pair_count, job->group_pairs));
}

cudaError_t legendre_run(const legendre_job *job, bool adjoint, cudaStream_t stream) {
    typedef cudaError_t step(const legendre_job *, bool, cudaStream_t);
    step *const sums[] = {[LEGENDRE_SCALAR] = legendre_scalar,
                          [LEGENDRE_TENSOR] = legendre_tensor,
                          [LEGENDRE_HALVES] = legendre_halves};
    step *mix = job->spin                        ? legendre_mix_spin
                : job->method == LEGENDRE_HALVES ? legendre_mix_halves
                                                 : legendre_mix;
    if (!adjoint)
        RETURN_IF_FAILED(mix(job, false, stream));
    RETURN_IF_FAILED(sums[job->method](job, adjoint, stream));
    if (job->pole_column >= 0)
        RETURN_IF_FAILED(legendre_pole(job, adjoint, stream));
    return adjoint ? mix(job, true, stream) : cudaSuccess;
}

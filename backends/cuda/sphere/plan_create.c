/* Making and destroying a plan. */
#include "runtime/device.h"
#include "runtime/runtime.h"
#include "spread_plan.h"
#include "tables.h"

#include <inttypes.h>
#include <stdlib.h>

/* The small tables, which the host fills and sends in one piece. */
typedef struct small_tables {
    ring_pair *rings;
    legendre_pair *pairs;
    int64_t *centres;
    spi_ring_pair *given_pairs;
    projection_tables projection;
    struct {
        legendre_order *orders;
        int32_t *m_limits;
        int32_t *reaches;
        int64_t *starts;
    } levels[SHT_MOST_LEVELS];
} small_tables;

static const spi_sht_problem *problem_of(const spi_sht_problem *problem, int level) {
    return level == SHT_FULL ? problem : problem->coarse;
}

#define CARVE(array, count) ((array) = carve(memory, (count) * (int64_t)sizeof *(array)))

static small_tables lay_out(const spi_sht_problem *problem, const sht_plan *plan, carver *memory) {
    const int64_t own_pairs = plan->ring.pair_count;
    const int64_t swept = problem->iterates ? problem->pair_count : 0;
    const int64_t cuts = swept ? divide_up(swept, PROJECTION_BLOCK) + 1 : 0;
    small_tables small = {0};
    CARVE(small.rings, own_pairs);
    CARVE(small.pairs, problem->pair_count);
    CARVE(small.centres, own_pairs * plan->ranks);
    CARVE(small.given_pairs, swept);
    const int64_t padded = round_up(swept, PROJECTION_BLOCK);
    CARVE(small.projection.cuts, cuts);
    CARVE(small.projection.centres, padded);
    CARVE(small.projection.lengths, padded);
    for (int which = 0; which < PROJECTION_FACTORS; which++)
        small.projection.factors[which] = carve(memory, padded * sht_value_bytes(plan) / 2);
    for (int level = 0; level < plan->level_count; level++) {
        CARVE(small.levels[level].orders, problem_of(problem, level)->modes.orders);
        CARVE(small.levels[level].m_limits, problem->pair_count);
        CARVE(small.levels[level].reaches, swept);
        CARVE(small.levels[level].starts, cuts);
    }
    return small;
}

static void describe_projection(const spi_sht_problem *problem, sht_plan *plan,
                                const small_tables *host) {
    const spi_sweep sweep = projection_choose_sweep(problem);
    memcpy(host->given_pairs, problem->pairs, (size_t)problem->pair_count * sizeof *problem->pairs);
    projection_describe(problem, &sweep, host->pairs, &host->projection);
    for (int level = 0; level < plan->level_count; level++) {
        const spi_sht_problem *own = problem_of(problem, level);
        for (int gradient = 0; gradient < 2; gradient++)
            plan->levels[level].settling[gradient] = projection_settle(own, gradient);
        plan->levels[level].projection =
            (projection_job){.sweep = sweep,
                             .blocks = (int32_t)spi_sweep_blocks(&sweep),
                             .table_rows = projection_describe_level(
                                 own, &sweep, host->levels[level].m_limits,
                                 host->levels[level].reaches, host->levels[level].starts),
                             .modes = own->modes,
                             .spin = own->spin,
                             .multiprocessors = plan->hardware.multiprocessors,
                             .is_double = plan->ring.is_double};
    }
}

static geodet_status fill_host(const spi_sht_problem *problem, sht_plan *plan,
                               const small_tables *host, spi_error *error) {
    for (int level = 0; level < plan->level_count; level++) {
        const spi_sht_problem *own = problem_of(problem, level);
        legendre_m_limits(own, host->levels[level].m_limits);
        plan->levels[level].legendre = legendre_describe(
            own, &plan->hardware, host->levels[level].m_limits, host->levels[level].orders);
    }
    const int32_t *m_limits = host->levels[SHT_FULL].m_limits;
    for (int64_t i = 0; i < problem->pair_count; i++) {
        const int64_t frequencies = 2 * (int64_t)m_limits[i] + 1;
        host->pairs[i] = legendre_describe_pair(&problem->pairs[i]);
        plan->whole_spectrum += frequencies;
        plan->most_bins =
            (int32_t)larger(plan->most_bins, smaller(frequencies, problem->pairs[i].length));
    }
    plan->ring_bounds = plan->legendre_bounds + plan->ranks + 1;
    spread_lay_out(problem, m_limits, host->pairs, host->centres, plan->legendre_bounds,
                   plan->ring_bounds);
    if (problem->iterates)
        describe_projection(problem, plan, host);
    return ring_plan_create(problem, m_limits, &plan->hardware, host->rings, &plan->rings, error);
}

/* Points the jobs into the plan's memory. Without a block, it only counts. */
static geodet_status furnish(const spi_sht_problem *problem, sht_plan *plan, const void *host,
                             carver *memory, const spi_call *call) {
    const small_tables small = lay_out(problem, plan, memory);
    if (memory->block)
        SPI_TRY(cuda_device_table.copy(memory->block, host, memory->bytes, call));
    plan->ring.roots = carve(memory, plan->rings.longest_shared * sht_value_bytes(plan));
    if (!memory->block)
        return tables_keep(plan, problem, memory, call);
    plan->ring.pairs = small.rings;
    plan->centres = small.centres;
    for (int index = 0; index < plan->level_count; index++) {
        sht_level *level = &plan->levels[index];
        level->projection.m_limits = small.levels[index].m_limits;
        level->legendre.pairs = small.pairs;
        level->legendre.orders = level->projection.columns = small.levels[index].orders;
        level->projection.sweep.pairs = small.given_pairs;
        level->projection.cuts = small.projection.cuts;
        level->projection.centres = small.projection.centres;
        level->projection.lengths = small.projection.lengths;
        memcpy(level->projection.factors, small.projection.factors,
               sizeof small.projection.factors);
        level->projection.reaches = small.levels[index].reaches;
        level->projection.starts = small.levels[index].starts;
    }
    SPI_TRY(cuda_status(ring_build_roots(&plan->ring, plan->rings.longest_shared, call->stream),
                        "building tables", call->error));
    return tables_keep(plan, problem, memory, call);
}

static geodet_status fill_device(const spi_sht_problem *problem, sht_plan *plan, const void *host,
                                 const spi_call *call) {
    carver sizes = {0};
    SPI_TRY(furnish(problem, plan, host, &sizes, call));
    plan->memory_bytes = sizes.bytes;
    SPI_TRY(cuda_device_table.allocate(sizes.bytes, &plan->memory, call));
    SPI_TRY(furnish(problem, plan, host, &(carver){plan->memory, 0}, call));
    return cuda_device_table.synchronize(call);
}

static geodet_status build(const spi_sht_problem *problem, sht_plan *plan, const spi_call *call) {
    SPI_TRY(legendre_check_band(problem, call->error));
    SPI_TRY(cuda_read_hardware(plan->device, &plan->hardware, call->error));
    carver sizes = {0};
    (void)lay_out(problem, plan, &sizes);
    char *host = calloc(1, (size_t)sizes.bytes);
    plan->legendre_bounds = calloc(2 * ((size_t)plan->ranks + 1), sizeof(int64_t));
    if (!host || !plan->legendre_bounds) {
        free(host);
        return SPI_FAIL(call->error, GEODET_ERROR_MEMORY,
                        "no host memory for %" PRId64 " bytes of tables", sizes.bytes);
    }
    const small_tables small = lay_out(problem, plan, &(carver){host, 0});
    geodet_status status = fill_host(problem, plan, &small, call->error);
    if (status == GEODET_OK)
        status = fill_device(problem, plan, host, call);
    free(host);
    return status;
}

/* On a stream of its own, so that it waits for none of the caller's work. */
static geodet_status build_on_own_stream(const spi_sht_problem *problem, sht_plan *plan,
                                         spi_error *error) {
    spi_call call = {.device = plan->device, .error = error};
    cuda_scope scope;
    SPI_TRY(cuda_enter(plan->device, &scope, error));
    geodet_status status = cuda_device_table.stream_create(&call.stream, &call);
    if (status == GEODET_OK) {
        status = build(problem, plan, &call);
        cuda_device_table.stream_destroy(&call);
    }
    cuda_leave(&scope);
    return status;
}

geodet_status sphere_create(const spi_sht_problem *problem, void **plan, const spi_call *call) {
    sht_plan *made = malloc(sizeof *made);
    if (!made)
        return SPI_FAIL(call->error, GEODET_ERROR_MEMORY, "no host memory for a plan");
    const int64_t *own = problem->spread.first_pairs + problem->spread.rank;
    *made = (sht_plan){.device = call->device,
                       .ranks = problem->spread.ranks,
                       .first_pair = own[0],
                       .level_count = problem->coarse ? 2 : 1,
                       .drops_orders = problem->drops_orders,
                       .ring = {.pair_count = (int32_t)(own[1] - own[0]),
                                .pixels = problem->pixels,
                                .is_double = problem->precision == GEODET_FLOAT64}};
    const geodet_status status = build_on_own_stream(problem, made, call->error);
    if (status == GEODET_OK)
        *plan = made;
    else
        sphere_destroy(made);
    return status;
}

void sphere_destroy(void *opaque) {
    sht_plan *plan = opaque;
    spi_error ignored;
    cuda_scope scope;
    if (cuda_enter(plan->device, &scope, &ignored) == GEODET_OK) {
        /* First, since it waits for the queued work that cuFFT's plans may still serve. */
        (void)cudaFree(plan->memory);
        ring_plan_destroy(&plan->rings);
        cuda_leave(&scope);
    }
    free(plan->legendre_bounds);
    free(plan);
}

int64_t sphere_exchange_size(const void *plan) {
    return ((const sht_plan *)plan)->whole_spectrum;
}

int64_t sphere_plan_bytes(const void *plan) {
    return ((const sht_plan *)plan)->memory_bytes;
}

#include "plan.h"

#include "runtime/device.h"
#include "runtime/runtime.h"
#include "runtime/sizes.h"
#include "spread_plan.h"

#include <inttypes.h>
#include <stdlib.h>

/* Offsets of the small tables, which the host fills and sends in one piece. */
typedef struct small_tables {
    int64_t rings;
    int64_t pairs;
    int64_t orders;
    int64_t centres;
    int64_t m_limits;
    int64_t bytes;
} small_tables;

int64_t sht_value_bytes(const sht_plan *plan) {
    return plan->ring.is_double ? 16 : 8;
}

int64_t sht_ring_table_bytes(const sht_plan *plan) {
    return plan->rings.table_values * sht_value_bytes(plan);
}

int64_t sht_legendre_table_bytes(const sht_plan *plan, bool with_shares) {
    const size_t share_bytes = with_shares ? sizeof(legendre_share) : 0;
    return plan->legendre.rows / plan->legendre.components *
           (int64_t)(sizeof(legendre_step) + share_bytes + sizeof(double));
}

geodet_status sht_build_ring_table(ring_job *job, void *memory, const spi_call *call) {
    job->tables = memory;
    return cuda_status(ring_build_tables(job, call->stream), "building tables", call->error);
}

geodet_status sht_build_legendre_table(legendre_job *job, bool with_shares, void *memory,
                                       const spi_call *call) {
    job->steps = memory;
    job->scales = (double *)(job->steps + job->rows / job->components);
    job->shares = with_shares ? (legendre_share *)(job->scales + job->rows) : NULL;
    return cuda_status(legendre_build_tables(job, call->stream), "building tables", call->error);
}

static geodet_status fill_device(sht_plan *plan, const void *host, const small_tables *small,
                                 int64_t budget, const spi_call *call) {
    /* The ring table is the slower one to build, so it has the first claim on the budget. */
    const int64_t ring_bytes = sht_ring_table_bytes(plan);
    const bool keeps_ring = ring_bytes <= budget;
    budget -= keeps_ring ? ring_bytes : 0;
    const bool keeps_shares =
        plan->legendre.allows_halves && sht_legendre_table_bytes(plan, true) <= budget;
    const int64_t legendre_bytes = sht_legendre_table_bytes(plan, keeps_shares);
    const bool keeps_legendre = legendre_bytes <= budget;
    int64_t *total = &plan->memory_bytes;
    *total = small->bytes;
    const int64_t roots = add_part(total, plan->rings.longest_shared * sht_value_bytes(plan));
    const int64_t ring_table = add_part(total, keeps_ring ? ring_bytes : 0);
    const int64_t legendre_table = add_part(total, keeps_legendre ? legendre_bytes : 0);
    SPI_TRY(cuda_device_table.allocate(*total, &plan->memory, call));

    char *memory = plan->memory;
    plan->ring.pairs = (const ring_pair *)(memory + small->rings);
    plan->centres = (const int64_t *)(memory + small->centres);
    plan->ring.roots = memory + roots;
    plan->legendre.pairs = (const legendre_pair *)(memory + small->pairs);
    plan->legendre.orders = (const legendre_order *)(memory + small->orders);
    SPI_TRY(cuda_device_table.copy(memory, host, small->bytes, call));
    SPI_TRY(cuda_status(ring_build_roots(&plan->ring, plan->rings.longest_shared, call->stream),
                        "building tables", call->error));
    if (keeps_ring)
        SPI_TRY(sht_build_ring_table(&plan->ring, memory + ring_table, call));
    if (keeps_legendre)
        SPI_TRY(
            sht_build_legendre_table(&plan->legendre, keeps_shares, memory + legendre_table, call));
    return cuda_device_table.synchronize(call);
}

static geodet_status fill_host(const spi_sht_problem *problem, sht_plan *plan, char *host,
                               const small_tables *small, spi_error *error) {
    int32_t *m_limits = (int32_t *)(host + small->m_limits);
    legendre_pair *pairs = (legendre_pair *)(host + small->pairs);
    legendre_m_limits(problem, m_limits);
    for (int64_t i = 0; i < problem->pair_count; i++)
        plan->whole_spectrum += 2 * (int64_t)m_limits[i] + 1;
    legendre_order *orders = (legendre_order *)(host + small->orders);
    plan->legendre.rows = legendre_describe(problem, m_limits, pairs, orders);
    plan->legendre.pole_column = legendre_take_pole(problem, orders);
    plan->legendre.allows_halves = legendre_can_use_halves(problem, &plan->hardware);
    plan->ring_bounds = plan->legendre_bounds + plan->ranks + 1;
    spread_lay_out(problem, m_limits, pairs, (int64_t *)(host + small->centres),
                   plan->legendre_bounds, plan->ring_bounds);
    return ring_plan_create(problem, m_limits, &plan->hardware, (ring_pair *)(host + small->rings),
                            &plan->rings, error);
}

static geodet_status build(const spi_sht_problem *problem, sht_plan *plan, const spi_call *call) {
    SPI_TRY(legendre_check_band(problem, call->error));
    SPI_TRY(cuda_read_hardware(plan->device, &plan->hardware, call->error));

    small_tables small = {0};
    const int64_t own_pairs = plan->ring.pair_count;
    small.rings = add_part(&small.bytes, own_pairs * (int64_t)sizeof(ring_pair));
    small.pairs = add_part(&small.bytes, problem->pair_count * (int64_t)sizeof(legendre_pair));
    small.orders = add_part(&small.bytes, plan->legendre.columns * (int64_t)sizeof(legendre_order));
    small.centres = add_part(&small.bytes, own_pairs * plan->ranks * (int64_t)sizeof(int64_t));
    small.m_limits = add_part(&small.bytes, problem->pair_count * (int64_t)sizeof(int32_t));
    char *host = calloc(1, (size_t)small.bytes);
    plan->legendre_bounds = calloc(2 * ((size_t)plan->ranks + 1), sizeof(int64_t));
    if (!host || !plan->legendre_bounds) {
        free(host);
        return SPI_FAIL(call->error, GEODET_ERROR_MEMORY,
                        "no host memory for %" PRId64 " bytes of tables", small.bytes);
    }
    geodet_status status = fill_host(problem, plan, host, &small, call->error);
    if (status == GEODET_OK)
        status = fill_device(plan, host, &small, problem->table_bytes, call);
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
    const bool is_double = problem->precision == GEODET_FLOAT64;
    const int32_t pair_count = (int32_t)problem->pair_count;
    const int32_t components = problem->spin ? 2 : 1;
    const int64_t *own = problem->spread.first_pairs + problem->spread.rank;
    *made = (sht_plan){.device = call->device,
                       .ranks = problem->spread.ranks,
                       .drops_orders = problem->drops_orders,
                       .ring = {.pair_count = (int32_t)(own[1] - own[0]),
                                .pixels = problem->pixels,
                                .has_spin = problem->spin,
                                .is_double = is_double},
                       .legendre = {.modes = problem->modes,
                                    .spin = problem->spin,
                                    .components = components,
                                    .columns = components * problem->modes.orders,
                                    .pair_count = pair_count,
                                    .is_double = is_double}};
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

#include "plan.h"

#include "modes.h"
#include "runtime/sized.h"

geodet_status plan_expect_room(const geodet_sht *plan, int64_t batch, spi_error *error) {
    const spi_sht_problem *problem = &plan->problem;
    const double reals = (double)problem->pixels + 2 * (double)problem->modes.count;
    const double bytes = (double)batch * reals * (double)geodet_dtype_bytes(problem->precision);
    if (bytes <= (double)plan->capacity)
        return GEODET_OK;
    return SPI_FAIL(error, GEODET_ERROR_MEMORY,
                    "a batch of %" PRId64 ", with %" PRId64 " pixels and lmax %" PRId64
                    ", needs %.0f bytes for maps and coefficients, but %s has %" PRId64,
                    batch, problem->pixels, problem->modes.lmax, bytes,
                    device_name(plan->engine.device).text, plan->capacity);
}

geodet_status plan_create_level(const engine *on, const spi_sht_problem *problem, void **plan,
                                spi_error *error) {
    const spi_call call = {.device = on->device, .error = error};
    void *made = NULL;
    SPI_TRY(sphere_of(on)->create(problem, &made, &call));
    *plan = made;
    return GEODET_OK;
}

int64_t plan_held_bytes(const geodet_sht *plan) {
    int64_t bytes = 0;
    for (int level = 0; level < MOST_LEVELS && plan->backend_plans.of[level]; level++)
        bytes += sphere_of(&plan->engine)->plan_bytes(plan->backend_plans.of[level]);
    return bytes;
}

long double plan_field_square(const geodet_sht *plan, const void *sets, int64_t item) {
    const spi_sht_problem *problem = &plan->problem;
    const int64_t components = plan_components(plan);
    long double square = 0;
    for (int64_t set = item * components; set < (item + 1) * components; set++)
        for (int64_t l = problem->spin; l <= problem->modes.lmax; l++)
            square += modes_degree_square(&problem->modes, sets, problem->precision, set, l);
    return square;
}

geodet_status plan_on_reference(const geodet_sht *plan, const engine *reference,
                                const void **backend_plans, spi_error *error) {
    if (plan->engine.plugin == reference->plugin) {
        *backend_plans = &plan->backend_plans;
        return GEODET_OK;
    }
    plan_twin *twin = plan->twin;
    geodet_status status = GEODET_OK;
    pthread_mutex_lock(&twin->lock);
    twin->sphere = sphere_of(reference);
    const spi_sht_problem *problems[MOST_LEVELS] = {&plan->problem, plan->problem.coarse};
    for (int level = 0; level < MOST_LEVELS && status == GEODET_OK; level++)
        if (problems[level] && !twin->plans.of[level])
            status = plan_create_level(reference, problems[level], &twin->plans.of[level], error);
    *backend_plans = &twin->plans;
    pthread_mutex_unlock(&twin->lock);
    return status;
}

void geodet_sht_info_init(geodet_sht_info *info, size_t size) {
    static const geodet_sht_info blank = {.backend = "", .device = GEODET_HOST};
    sized_init(info, size, &blank, sizeof blank);
}

geodet_status plan_describe(const geodet_sht *plan, int64_t pixels, geodet_sht_info *info,
                            spi_error *error) {
    SPI_TRY(sized_check(info, "info", error));
    const geodet_sht_info ours = {
        .backend = plan->backend_name,
        .device = plan->engine.device,
        .lmax = plan->problem.modes.lmax,
        .mmax = plan->problem.modes.mmax,
        .pixels = pixels,
        .coefficients = plan->problem.modes.count,
        .plan_bytes = plan_held_bytes(plan),
    };
    sized_write(info, &ours, sizeof ours);
    return GEODET_OK;
}

static geodet_status describe(const geodet_sht *plan, geodet_sht_info *info, spi_error *error) {
    REQUIRE(plan);
    return plan_describe(plan, plan->problem.pixels, info, error);
}

geodet_status geodet_sht_describe(const geodet_sht *plan, geodet_sht_info *info) {
    RETURN_PUBLISHED(describe, plan, info);
}

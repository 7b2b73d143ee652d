/* A transform plan: the problem, and the back end's plan for it. */
#pragma once

#include "circles.h"
#include "grid.h"
#include "runtime/context.h"

#include <pthread.h>

/* The coarse level has the degrees up to 2 nside, for HEALPix's default analysis. */
typedef enum sphere_level { FULL_LEVEL, COARSE_LEVEL, MOST_LEVELS } sphere_level;

/* One back end's plans. One that iterates has both levels in the first. */
typedef struct level_plans {
    void *of[MOST_LEVELS];
} level_plans;

/* The reference's plans for the same problem, made by the first checked call. */
typedef struct plan_twin {
    pthread_mutex_t lock;
    const spi_sphere_table *sphere;
    level_plans plans;
} plan_twin;

struct geodet_sht {
    geodet_context *context;
    engine engine;
    int32_t device; /* of the arrays */
    geodet_grid grid;
    spi_sht_problem problem;
    spi_sht_problem coarse; /* owns problem.coarse */
    void *pairs;            /* owns problem.pairs */
    int64_t *first_pairs;   /* owns problem.spread.first_pairs */
    geodet_comm *comm;      /* null unless it is spread */
    geodet_sht_options options;
    level_plans backend_plans;
    plan_twin *twin;
    circles_cache *circles; /* for exact analysis */
    int64_t capacity;       /* bytes of memory where the back end runs */
    char backend_name[PLUGIN_NAME_BYTES + 16];
};

/* The maps of one field. */
static inline int64_t plan_components(const geodet_sht *plan) {
    return plan->problem.spin ? 2 : 1;
}

static inline bool backend_iterates(const spi_sphere_table *sphere,
                                    const spi_sht_problem *problem) {
    return problem->iterates && sphere->iterated_adjoint;
}

/* Fails if so many maps and sets of coefficients exceed the memory where the back end runs. This
 * also keeps every size that follows from the batch far from overflow. */
geodet_status plan_expect_room(const geodet_sht *plan, int64_t batch, spi_error *error);

geodet_status plan_create_level(const engine *on, const spi_sht_problem *problem, void **plan,
                                spi_error *error);

/* Of the back end's plans. */
int64_t plan_held_bytes(const geodet_sht *plan);

geodet_status plan_describe(const geodet_sht *plan, int64_t pixels, geodet_sht_info *info,
                            spi_error *error);

/* Of field `item` on the host, without what is never read or is not finite. */
long double plan_field_square(const geodet_sht *plan, const void *sets, int64_t item);

/* geodet_sht_create, without a public function's ending. Destroy `plan` also after a failure. */
geodet_status plan_create(geodet_context *context, geodet_comm *comm, const geodet_grid *grid,
                          int32_t device, const geodet_sht_options *given,
                          const geodet_call *given_call, geodet_sht **plan, spi_error *error);

geodet_status plan_on_reference(const geodet_sht *plan, const engine *reference,
                                const void **backend_plans, spi_error *error);

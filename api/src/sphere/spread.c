#include "spread.h"

#include "comm/comm.h"
#include "runtime/hash.h"

#include <stdlib.h>
#include <string.h>

enum { PLAN_TERMS = 14, CALL_TERMS = 5 };

static void list_plan_terms(const geodet_sht *plan, term *terms) {
    const spi_sht_problem *problem = &plan->problem;
    const spi_sphere_table *sphere = sphere_of(&plan->engine);
    const char *backend = plan->engine.plugin->name;
    const term own[PLAN_TERMS] = {
        {"back end", (int64_t)hash_text(backend), backend},
        {"pixels", problem->whole_pixels, NULL},
        {"rings", plan->grid.rings, NULL},
        {"kind of grid", plan->grid.nside ? -1 : (int64_t)plan->grid.latitudes, NULL},
        {"hash of the rings' lengths", (int64_t)plan->grid.reduced.hash, NULL},
        {"spin", problem->spin, NULL},
        {"lmax", problem->modes.lmax, NULL},
        {"mmax", problem->modes.mmax, NULL},
        {"precision", problem->precision, geodet_dtype_name(problem->precision)},
        {"layout", plan->options.layout, NULL},
        {"weights", plan->options.weights, NULL},
        {"phase", plan->options.phase, NULL},
        {"short rings", plan->options.short_rings, NULL},
        {"numbers exchanged",
         sphere->exchange_size ? sphere->exchange_size(plan->backend_plans.of[FULL_LEVEL]) : 0,
         NULL},
    };
    memcpy(terms, own, sizeof own);
}

geodet_status spread_agree_on_plan(geodet_comm *comm, const geodet_sht *plan, geodet_status own,
                                   spi_error *error) {
    term terms[PLAN_TERMS] = {0};
    if (own == GEODET_OK)
        list_plan_terms(plan, terms);
    const proposal offer = {"making a spread plan", own, terms, PLAN_TERMS,
                            comm_deadline(comm, -1)};
    return comm_agree(comm, &offer, error);
}

static geodet_status read_capture(int32_t device, void *stream, bool *capturing, spi_error *error) {
    place at;
    SPI_TRY(place_open(device, stream, &at, error));
    return at.table->is_capturing(capturing, &at.call);
}

geodet_status spread_agree_on_call(const geodet_sht *plan, geodet_operation kind,
                                   const analysis_job *job, bool checked, void *stream,
                                   geodet_status own, spi_error *error) {
    bool capturing = false;
    spi_error problem;
    const geodet_status read = read_capture(plan->device, stream, &capturing, &problem);
    if (own == GEODET_OK && read != GEODET_OK) {
        own = read;
        *error = problem;
    }
    if (capturing)
        return own;
    static const char *const names[] = {[GEODET_OPERATION_SYNTHESIS] = "synthesis",
                                        [GEODET_OPERATION_ADJOINT] = "adjoint",
                                        [GEODET_OPERATION_ANALYSIS] = "analysis"};
    const bool uncounted = job->coarse || job->resamples;
    term terms[CALL_TERMS + PLAN_TERMS] = {
        {"transform", kind, own == GEODET_OK ? names[kind] : NULL},
        {"gradient", job->gradient, NULL},
        {"batch", job->batch, NULL},
        {"iterations", uncounted ? -1 : job->iterations, uncounted ? "the default" : NULL},
        {"check mode", checked, NULL},
    };
    list_plan_terms(plan, terms + CALL_TERMS);
    const proposal offer = {"a spread transform", own, terms, CALL_TERMS + PLAN_TERMS,
                            comm_deadline(plan->comm, -1)};
    return comm_agree(plan->comm, &offer, error);
}

static void list_messages(spi_parts parts, int64_t unit, int32_t ranks, geodet_message *messages) {
    for (int32_t peer = 0; peer < ranks; peer++) {
        const int64_t *bounds = parts.bounds + peer;
        messages[peer] = (geodet_message){(char *)parts.data + bounds[0] * unit,
                                          (bounds[1] - bounds[0]) * unit, peer};
    }
}

static geodet_status exchange(const spi_exchanger *exchanger, spi_parts sent, spi_parts received,
                              int64_t unit, const spi_call *call) {
    const spread_link *link = (const spread_link *)exchanger;
    const int32_t ranks = comm_ranks(link->comm);
    geodet_message *messages = malloc(2 * (size_t)ranks * sizeof *messages);
    if (!messages)
        return SPI_FAIL(call->error, GEODET_ERROR_MEMORY, "the host has no memory for messages");
    list_messages(sent, unit, ranks, messages);
    list_messages(received, unit, ranks, messages + ranks);
    const place at = {link->table, *call};
    const double deadline = comm_deadline(link->comm, -1);
    geodet_status status =
        comm_exchange(link->comm, messages, ranks, messages + ranks, ranks, &at, deadline);
    free(messages);
    if (status == GEODET_OK && link->waits)
        status = comm_wait(link->comm, &at, deadline);
    return status;
}

spread_link spread_link_for(geodet_comm *comm, const engine *on, bool waits) {
    return (spread_link){{exchange}, comm, on->table, waits};
}

geodet_status spread_sum(geodet_comm *comm, long double *values, int64_t count, spi_error *error) {
    const int64_t bytes = count * (int64_t)sizeof *values;
    const int32_t ranks = comm_ranks(comm);
    const place host = place_host(error);
    void *all = NULL;
    SPI_TRY(place_allocate(&host, ranks * bytes, "the ranks' norms", &all));
    const geodet_status status =
        comm_gather(comm, values, all, bytes, comm_deadline(comm, -1), error);
    for (int64_t i = 0; i < count && status == GEODET_OK; i++) {
        values[i] = 0;
        for (int32_t rank = 0; rank < ranks; rank++)
            values[i] += ((const long double *)all)[rank * count + i];
    }
    place_release(&host, all);
    return status;
}

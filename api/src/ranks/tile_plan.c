#include "tile_plan.h"

#include "dispatch/operation.h"
#include "runtime/sized.h"

#include <stdlib.h>

/* No memory holds more, and the schedule's sums and products of it stay far from overflow. */
static const int64_t most_elements = (int64_t)1 << 44;

static const geodet_tile_options default_options = {.timeout = -1, .scratch_bytes = 64 << 20};

void geodet_tile_options_init(geodet_tile_options *options, size_t size) {
    sized_init(options, size, &default_options, sizeof default_options);
}

static geodet_status read_options(const tile_request *request, geodet_tile_options *options,
                                  spi_error *error) {
    SPI_TRY(sized_read(options, sizeof *options, request->options, "options", error));
    SPI_TRY(reduction_check(options->reduction, error));
    if (options->mode != GEODET_MODE_EXACT && options->mode != GEODET_MODE_FAST)
        return FAIL_ARGUMENT(error, "mode is %d, expected a geodet_mode", (int)options->mode);
    if (options->scratch_bytes < 0)
        return FAIL_ARGUMENT(error, "scratch_bytes is %" PRId64 ", expected 0 or more",
                             options->scratch_bytes);
    return comm_check_timeout(options->timeout, error);
}

tile_label plan_tile_name(const geodet_tile_plan *plan, int64_t index) {
    return plan->has_one_root ? (tile_label){"tile"} : tile_name(index);
}

static tile_label root_name(const geodet_tile_plan *plan, int64_t index) {
    tile_label label = {"root"};
    if (!plan->has_one_root)
        (void)snprintf(label.text, sizeof label.text, "roots[%" PRId64 "]", index);
    return label;
}

static geodet_status read_roots(geodet_tile_plan *plan, const tile_request *request,
                                spi_error *error) {
    const int32_t ranks = comm_ranks(request->comm);
    int32_t *named_by = plan->roots + request->count; /* for each rank: its tile, plus 1 */
    for (int32_t i = 0; i < request->count; i++) {
        const int32_t root = plan->roots[i] = request->roots[i];
        if (root < 0 || root >= ranks)
            return FAIL_ARGUMENT(error, "%s is %d, expected 0 to %d", root_name(plan, i).text, root,
                                 ranks - 1);
        if (named_by[root])
            return FAIL_ARGUMENT(error,
                                 "roots[%d] is %d, as roots[%d] is, but no rank is a root twice", i,
                                 root, named_by[root] - 1);
        named_by[root] = i + 1;
    }
    plan->own = named_by[comm_rank(request->comm)] - 1;
    return GEODET_OK;
}

static geodet_status read_shapes(geodet_tile_plan *plan, const tile_request *request,
                                 spi_error *error) {
    int64_t total = 0;
    for (int64_t i = 0; i < request->count; i++) {
        const geodet_tile *tile = &request->tiles[i];
        const tile_label name = plan_tile_name(plan, i);
        SPI_TRY(tile_measure(tile, name.text, &plan->shapes[i], error));
        if (i == 0)
            plan->kind = (tile_kind){tile->array.dtype, tile->array.device};
        SPI_TRY(tile_expect_kind(tile, name.text, plan->kind, error));
        total += tile_elements(&plan->shapes[i]);
        if (total > most_elements)
            return SPI_FAIL(error, GEODET_ERROR_MEMORY,
                            "the tiles have %" PRId64 " elements or more, which no memory holds",
                            total);
    }
    return GEODET_OK;
}

static geodet_status read_tiles(geodet_tile_plan *plan, const tile_request *request,
                                spi_error *error) {
    const int64_t count = request->count;
    const int32_t ranks = comm_ranks(request->comm);
    if (count < 0 || count > ranks)
        return FAIL_ARGUMENT(error, "count is %" PRId64 ", expected 0 to %d, the number of ranks",
                             count, ranks);
    if (count > 0 && !request->tiles)
        return FAIL_ARGUMENT(error, "%s is null", plan->has_one_root ? "tile" : "tiles");
    if (count > 0 && !request->roots)
        return FAIL_ARGUMENT(error, "roots is null");
    plan->shapes = calloc((size_t)count + 1, sizeof *plan->shapes);
    plan->tiles = calloc((size_t)count + 1, sizeof *plan->tiles);
    plan->roots = calloc((size_t)(count + ranks), sizeof *plan->roots);
    if (!plan->shapes || !plan->tiles || !plan->roots)
        return SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for a list of tiles");
    SPI_TRY(read_shapes(plan, request, error));
    return read_roots(plan, request, error);
}

geodet_status plan_open_task(const geodet_tile_plan *plan, const geodet_call *call, tile_task *task,
                             spi_error *error) {
    *task = (tile_task){.across = &plan->schedule,
                        .fast = plan->options.mode == GEODET_MODE_FAST &&
                                !spi_is_integer_mean(plan->kind.dtype, plan->options.reduction),
                        .engine = plan->engine,
                        .kind = plan->kind,
                        .reduction = plan->options.reduction,
                        .tiles = plan->tiles,
                        .count = plan->schedule.count,
                        .out_for = plan->own};
    return task_open(task, call, error);
}

geodet_status plan_draft(geodet_tile_plan *plan, const tile_request *request, tile_task *task,
                         spi_error *error) {
    *plan = (geodet_tile_plan){.context = request->context,
                               .options = default_options,
                               .kind = {GEODET_FLOAT32, GEODET_HOST},
                               .has_one_root = request->has_one_root};
    SPI_TRY(read_options(request, &plan->options, error));
    if (!request->context)
        return FAIL_ARGUMENT(error, "context is null");
    SPI_TRY(read_tiles(plan, request, error));
    SPI_TRY(ranks_choose(plan->context, plan->kind.device, &plan->engine, error));
    const spi_ranks_table *backend = ranks_of(&plan->engine);
    plan->schedule = (schedule){.comm = request->comm,
                                .backend = backend,
                                .dtype = plan->kind.dtype,
                                .reduction = plan->options.reduction,
                                .count = request->count,
                                .shapes = plan->shapes,
                                .roots = plan->roots};
    SPI_TRY(plan_open_task(plan, request->call, task, error));
    SPI_TRY(place_refuse_capture(&task->home, "agreeing with the other ranks"));
    if (backend->prepare)
        SPI_TRY(backend->prepare(&task->work.call));
    if (plan->options.mode == GEODET_MODE_FAST && !comm_has_fast_mode(request->comm))
        return SPI_FAIL(error, GEODET_ERROR_UNSUPPORTED,
                        "mode is fast, but this transport has no reduction of its own; "
                        "use the exact mode, or NCCL or MPI");
    if (!task->fast)
        return schedule_fit(&plan->schedule, plan->options.scratch_bytes, error);
    fast_fit(&plan->schedule, plan->options.scratch_bytes);
    return GEODET_OK;
}

void plan_release(const geodet_tile_plan *plan) {
    schedule_release(&plan->schedule);
    free(plan->shapes);
    free(plan->tiles);
    free(plan->roots);
}

enum { SHARED_TERMS = 6, TILE_TERMS = 3 };

typedef struct term_name {
    char text[64];
} term_name;

static void list_terms(const geodet_tile_plan *plan, term check, term *terms, term_name *names) {
    const geodet_tile_options *options = &plan->options;
    *terms++ = (term){"count", plan->schedule.count, NULL};
    *terms++ = (term){"dtype", plan->kind.dtype, geodet_dtype_name(plan->kind.dtype)};
    *terms++ = (term){"reduction", options->reduction, reduction_name(options->reduction)};
    *terms++ = (term){"mode", options->mode, options->mode == GEODET_MODE_FAST ? "fast" : "exact"};
    *terms++ = (term){"scratch_bytes", options->scratch_bytes, NULL};
    *terms++ = check;
    for (int64_t i = 0; i < plan->schedule.count; i++, names += TILE_TERMS) {
        const tile_label tile = plan_tile_name(plan, i);
        (void)snprintf(names[0].text, sizeof names->text, "%s", root_name(plan, i).text);
        (void)snprintf(names[1].text, sizeof names->text, "the number of rows of %s", tile.text);
        (void)snprintf(names[2].text, sizeof names->text, "the number of columns of %s", tile.text);
        *terms++ = (term){names[0].text, plan->roots[i], NULL};
        *terms++ = (term){names[1].text, plan->shapes[i].rows, NULL};
        *terms++ = (term){names[2].text, plan->shapes[i].columns, NULL};
    }
}

geodet_status plan_agree(const geodet_tile_plan *plan, geodet_comm *comm, proposal own, term check,
                         spi_error *error) {
    if (own.status != GEODET_OK)
        return comm_agree(comm, &own, error);
    own.term_count = SHARED_TERMS + TILE_TERMS * plan->schedule.count;
    term *terms = calloc((size_t)own.term_count, sizeof *terms);
    term_name *names = calloc((size_t)own.term_count, sizeof *names);
    if (terms && names)
        list_terms(plan, check, terms, names);
    else
        own.status = SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for agreeing");
    own.terms = terms;
    const geodet_status status = comm_agree(comm, &own, error);
    free(terms);
    free(names);
    return status;
}

static geodet_status create(const tile_request *request, geodet_tile_plan **plan,
                            spi_error *error) {
    if (plan)
        *plan = NULL;
    geodet_comm *comm = request->comm;
    REQUIRE(comm);
    SPI_TRY(comm_expect_alive(comm, error));
    geodet_tile_plan draft;
    tile_task task;
    proposal own = {.operation = "geodet_tile_plan_create",
                    .status = plan_draft(&draft, request, &task, error)};
    own.deadline = comm_deadline(comm, draft.options.timeout);
    geodet_tile_plan *made = plan ? malloc(sizeof *made) : NULL;
    if (!plan)
        own.status = FAIL_ARGUMENT(error, "plan is null");
    else if (!made)
        own.status = SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for a plan");
    const term check = {"check_every", draft.context ? context_check_every(draft.context) : 0,
                        NULL};
    const geodet_status status = plan_agree(&draft, comm, own, check, error);
    if (status != GEODET_OK || !made) {
        plan_release(&draft);
        free(made);
        return status;
    }
    (void)context_retain(draft.context);
    (void)comm_retain(comm);
    *made = draft;
    *plan = made;
    return GEODET_OK;
}

geodet_status geodet_tile_plan_create(geodet_context *context, geodet_comm *comm,
                                      const geodet_tile *tiles, const int32_t *roots, int64_t count,
                                      const geodet_tile_options *options, const geodet_call *call,
                                      geodet_tile_plan **plan) {
    const tile_request request = {context, comm, tiles, roots, count, options, call, false};
    RETURN_PUBLISHED(create, &request, plan);
}

void geodet_tile_plan_destroy(geodet_tile_plan *plan) {
    if (!plan)
        return;
    geodet_comm_destroy(plan->schedule.comm);
    geodet_context_destroy(plan->context);
    plan_release(plan);
    free(plan);
}

static geodet_status measure(const geodet_tile_plan *plan, int64_t *bytes, spi_error *error) {
    REQUIRE(plan);
    REQUIRE(bytes);
    const bool staged = plan->engine.device != plan->kind.device;
    *bytes = staged ? 0 : workspace_with_slack(plan->schedule.workspace_bytes);
    return GEODET_OK;
}

geodet_status geodet_tile_plan_workspace_bytes(const geodet_tile_plan *plan, int64_t *bytes) {
    RETURN_PUBLISHED(measure, plan, bytes);
}

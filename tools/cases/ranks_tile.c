/* One rank's part in a tile reduction's case. Inputs depend only on the case, the tile and the
 * rank, so a root makes every rank's for itself, and reduces them with no schedule or transport. */
#include "buffer.h"
#include "ranks.h"

#include <stdio.h>
#include <stdlib.h>

/* Where the tiles lie in a rank's input or output. */
typedef struct matrix {
    int64_t rows;
    int64_t columns;
    int64_t margin;
    int64_t across; /* tiles side by side */
} matrix;

typedef struct tile_trial {
    const char *name;
    tile_problem problem;
    rank_site *site;
    int64_t width; /* of an element */
    int64_t count;
    int64_t own; /* the tile that this rank is the root of */
    matrix input, output;
    geodet_tile_options options;
    geodet_tile_plan *plan;
    int32_t *roots;
    geodet_tile *tiles;
    geodet_array inputs;  /* this rank's tiles, each at the start of an item */
    geodet_array terms;   /* every rank's own tile */
    geodet_array results; /* of each run, and then the expected one */
    trespass seen;
} tile_trial;

/* As in PyTorch's test, two tiles side by side, unless they are to be contiguous. Without a given
 * size, the margin misaligns them and the strides of input and output differ. */
static matrix lay_out(const tile_trial *trial, bool output) {
    const tile_problem *p = &trial->problem;
    matrix m = {.margin = !p->matrix && !p->packed, .across = p->packed ? 1 : 2};
    m.rows = (trial->count + m.across - 1) / m.across * p->rows + 2 * m.margin;
    m.columns = m.across * p->columns + m.margin * (output ? 5 : 2);
    m.rows = m.rows > p->matrix ? m.rows : p->matrix;
    m.columns = m.columns > p->matrix ? m.columns : p->matrix;
    m.columns += p->ragged ? trial->site->rank : 0;
    return m;
}

static rectangle place_of(const tile_trial *trial, const matrix *in, int64_t tile) {
    const tile_problem *p = &trial->problem;
    rectangle place = {in->margin + tile / in->across * p->rows,
                       in->margin + tile % in->across * p->columns, p->rows, p->columns};
    if (p->ragged) {
        place.rows = tile == 1 ? 0 : (p->rows + tile) / (tile + 1);
        place.columns -= tile < p->columns ? tile : 0;
    }
    return place;
}

static arena_window window_of(const tile_trial *trial, const matrix *in, int64_t tile) {
    const rectangle place = place_of(trial, in, tile);
    return (arena_window){(place.top * in->columns + place.left) * trial->width,
                          in->columns * trial->width, place.columns ? place.rows : 0,
                          place.columns * trial->width};
}

static geodet_tile tile_in(const tile_trial *trial, const arena *memory, const matrix *in,
                           int64_t tile) {
    const rectangle place = place_of(trial, in, tile);
    return (geodet_tile){{arena_data(memory) + window_of(trial, in, tile).offset,
                          trial->problem.dtype,
                          trial->site->where.device,
                          2,
                          {place.rows, place.columns}},
                         in->columns};
}

static geodet_status allocate_stack(const tile_trial *trial, int64_t items, int64_t tile,
                                    geodet_array *stack) {
    const rectangle place = place_of(trial, &trial->input, tile);
    *stack = (geodet_array){
        NULL, trial->problem.dtype, GEODET_HOST, 3, {items, place.rows, place.columns}};
    return geodet_array_allocate(stack);
}

static geodet_status fill_tile(const tile_trial *trial, const geodet_array *array, int64_t tile,
                               int32_t rank) {
    const tile_problem *p = &trial->problem;
    char seed[CASE_NAME_BYTES + 16];
    snprintf(seed, sizeof seed, "%s#%d", trial->name, (int)tile);
    const geodet_fill varied = p->special ? GEODET_FILL_SPECIAL : GEODET_FILL_SEEDED;
    return geodet_array_fill(array, p->rank_fill ? GEODET_FILL_RANK : varied, seed, rank);
}

static void choose_roots(tile_trial *trial) {
    const int32_t ranks = trial->site->ranks;
    const tile_roots choice = trial->problem.roots;
    trial->count = choice == ROOTS_ALL || choice == ROOTS_REVERSED ? ranks
                   : choice == ROOTS_HALF && ranks > 1             ? ranks / 2
                                                                   : 1;
    trial->roots = allocate_zeroed((size_t)trial->count, sizeof *trial->roots);
    trial->own = NO_TILE;
    for (int32_t i = 0; i < trial->count; i++) {
        trial->roots[i] = choice == ROOTS_REVERSED || choice == ROOTS_LAST ? ranks - 1 - i : i;
        if (trial->roots[i] == trial->site->rank)
            trial->own = i;
    }
}

static geodet_status prepare(tile_trial *trial, rank_finding *found) {
    const tile_problem *p = &trial->problem;
    trial->width = geodet_dtype_bytes(p->dtype);
    choose_roots(trial);
    trial->tiles =
        allocate_zeroed((size_t)(trial->count + trial->site->ranks), sizeof *trial->tiles);
    trial->input = lay_out(trial, false);
    trial->output = lay_out(trial, !p->in_place);
    geodet_tile_options_init(&trial->options, sizeof trial->options);
    trial->options.reduction = p->reduction;
    trial->options.mode = p->fast ? GEODET_MODE_FAST : GEODET_MODE_EXACT;
    if (p->scratch_bytes)
        trial->options.scratch_bytes = p->scratch_bytes;

    found->exact = !p->fast;
    found->rows = trial->output.rows;
    found->columns = trial->output.columns;
    found->tile = trial->own;
    /* The targets are for equal tiles, with enough elements to share out evenly. */
    if (!p->fast && !p->ragged && !p->scratch_bytes && p->rows * p->columns >= 1024)
        found->traffic_target =
            (trial->count == 1 ? 2 : trial->count) * p->rows * p->columns * trial->width;
    if (trial->own != NO_TILE) {
        found->window = place_of(trial, &trial->output, trial->own);
        TRY(allocate_stack(trial, trial->site->ranks, trial->own, &trial->terms));
        TRY(allocate_stack(trial, RUNS + 1, trial->own, &trial->results));
    }
    TRY(allocate_stack(trial, trial->count, 0,
                       &trial->inputs)); /* no tile is larger than the first */
    for (int64_t i = 0; i < trial->count; i++) {
        const geodet_array tile = array_item(&trial->inputs, i);
        TRY(fill_tile(trial, &tile, i, trial->site->rank));
    }
    return GEODET_OK;
}

/* In place, the tiles are in the output. */
static arena *tiles_arena(const tile_trial *trial) {
    return trial->problem.in_place ? &trial->site->output : &trial->site->input;
}

/* PyTorch fills the whole input with the rank's number, and the output with zeros. The second run
 * has poison even then, which tells an unwritten element from a wrong one. */
static geodet_status load(tile_trial *trial, int run) {
    const tile_problem *p = &trial->problem;
    rank_site *site = trial->site;
    const bool as_pytorch = p->rank_fill && run == 0;
    const arena_paint own_number = {p->dtype, GEODET_FILL_RANK, site->rank};
    const arena_paint zeros = {p->dtype, GEODET_FILL_RANK, 0};
    TRY(arena_reset(&site->output, &site->where,
                    trial->output.rows * trial->output.columns * trial->width,
                    as_pytorch ? zeros : arena_poison(run)));
    /* The other poison, so that a copy from beside a tile does not pass for nothing written. */
    TRY(arena_reset(&site->input, &site->where,
                    p->in_place ? 0 : trial->input.rows * trial->input.columns * trial->width,
                    as_pytorch ? own_number : arena_poison(!run)));
    for (int64_t i = 0; i < trial->count; i++) {
        trial->tiles[i] = tile_in(trial, tiles_arena(trial), &trial->input, i);
        arena_paste(tiles_arena(trial), window_of(trial, &trial->input, i),
                    array_item(&trial->inputs, i).data);
    }
    TRY(arena_upload(&site->input));
    return arena_upload(&site->output);
}

/* An eager call's case makes a plan too, since that gives the workspace's size. */
static geodet_status make_call(tile_trial *trial, int run, geodet_call *call) {
    const tile_problem *p = &trial->problem;
    rank_site *site = trial->site;
    int64_t bytes = 0;
    if (run == 0 && (p->plan || !p->no_workspace)) {
        TRY(site_call(site, 0, run, call));
        TRY(geodet_tile_plan_create(site->where.context, site->comm, trial->tiles, trial->roots,
                                    trial->count, &trial->options, call, &trial->plan));
    }
    if (!p->no_workspace)
        TRY(geodet_tile_plan_workspace_bytes(trial->plan, &bytes));
    return site_call(site, bytes, run, call);
}

static geodet_status reduce(const tile_trial *trial, const geodet_call *call) {
    const rank_site *site = trial->site;
    /* A rank that is no root passes an output too, to show that it stays untouched. */
    const bool is_root = trial->own != NO_TILE;
    const geodet_tile window =
        tile_in(trial, &site->output, &trial->output, is_root ? trial->own : 0);
    const geodet_tile *out = is_root || !trial->problem.in_place ? &window : NULL;
    if (trial->problem.plan)
        return geodet_tile_plan_run(trial->plan, trial->tiles, out, call);
    if (trial->problem.roots == ROOTS_FIRST || trial->problem.roots == ROOTS_LAST)
        return geodet_tile_reduce(site->where.context, site->comm, trial->tiles, out,
                                  trial->roots[0], &trial->options, call);
    return geodet_multi_root_tile_reduce(site->where.context, site->comm, trial->tiles, out,
                                         trial->roots, trial->count, &trial->options, call);
}

static geodet_status unload(tile_trial *trial, int run, rank_finding *found) {
    rank_site *site = trial->site;
    TRY(arena_download(&site->input));
    TRY(arena_download(&site->output));
    if (trial->own != NO_TILE)
        arena_cut(&site->output, window_of(trial, &trial->output, trial->own),
                  array_item(&trial->results, run).data);
    for (int64_t i = 0; i < trial->count; i++)
        if (i != trial->own || !trial->problem.in_place)
            trial->seen.input_changed |=
                !arena_cut_equals(tiles_arena(trial), window_of(trial, &trial->input, i),
                                  array_item(&trial->inputs, i).data);
    trial->seen.input_changed |= !arena_is_blank(&site->input);
    return finding_inspect(found, site, trial->width, &trial->seen);
}

static geodet_status run_once(tile_trial *trial, int run, rank_finding *found) {
    geodet_call call;
    TRY(load(trial, run));
    TRY(make_call(trial, run, &call));
    const geodet_comm_info before = site_comm_info(trial->site);
    TRY(reduce(trial, &call));
    TRY(site_wait(trial->site));
    const geodet_comm_info after = site_comm_info(trial->site);
    const int64_t sent = after.bytes_sent - before.bytes_sent;
    const int64_t received = after.bytes_received - before.bytes_received;
    found->traffic = sent > received ? sent : received;
    return unload(trial, run, found);
}

static geodet_status judge(tile_trial *trial, rank_finding *found) {
    geodet_tile *terms = trial->tiles + trial->count;
    for (int32_t rank = 0; rank < trial->site->ranks; rank++) {
        terms[rank] = (geodet_tile){array_item(&trial->terms, rank), found->window.columns};
        TRY(fill_tile(trial, &terms[rank].array, trial->own, rank));
    }
    const geodet_tile expected = {array_item(&trial->results, RUNS), found->window.columns};
    TRY(geodet_tile_combine(trial->site->reference.context, terms, trial->site->ranks, &expected,
                            trial->problem.reduction, NULL));
    const geodet_array runs[RUNS] = {array_item(&trial->results, 0),
                                     array_item(&trial->results, 1)};
    return finding_compare(found, (geodet_comparison){.size = sizeof(geodet_comparison),
                                                      .expected = &expected.array,
                                                      .first_run = &runs[0],
                                                      .second_run = &runs[1],
                                                      .terms = &trial->terms,
                                                      .reduction = trial->options.reduction,
                                                      .mode = trial->options.mode});
}

static geodet_status run_trial(tile_trial *trial, rank_finding *found) {
    TRY(prepare(trial, found));
    for (int run = 0; run < RUNS; run++)
        TRY(run_once(trial, run, found));
    if (trial->own != NO_TILE)
        TRY(judge(trial, found));
    finding_add_trespass(found, &trial->seen);
    return GEODET_OK;
}

static geodet_status check_rank(const char *name, rank_site *site, rank_finding *found) {
    tile_trial trial = {.name = name, .site = site};
    if (!tile_problem_parse(name, &trial.problem))
        die("malformed case name: %s", name);
    const geodet_comm_info comm = site_comm_info(site);
    if (trial.problem.fast && !comm.has_fast_mode) {
        found->inapplicable = true;
        snprintf(found->message, sizeof found->message, "the %s transport has no fast mode",
                 comm.transport);
        return GEODET_OK;
    }
    const geodet_status status = run_trial(&trial, found);
    geodet_tile_plan_destroy(trial.plan);
    geodet_array *stacks[] = {&trial.inputs, &trial.terms, &trial.results};
    for (size_t i = 0; i < COUNT_OF(stacks); i++)
        if (stacks[i]->data)
            geodet_array_free(stacks[i]);
    free(trial.roots);
    free(trial.tiles);
    return status;
}

const case_family tile_family = {tile_rows, tile_case_parse, .check_rank = check_rank};

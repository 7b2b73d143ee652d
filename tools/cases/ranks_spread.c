/* One rank's part in a spread transform's case: ranks/spread/ and then the rest of a sphere case's
 * name. Each rank runs that whole case on the reference, and takes its share of the inputs. */
#include "ranks.h"
#include "sphere.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char prefix[] = "ranks/spread/";

/* A rank's share of a whole array on the host. */
typedef struct portion {
    geodet_array whole;
    geodet_array shape; /* of the share */
    int64_t *places;    /* of one item's elements, in the whole item */
    int64_t length;     /* of one item */
    char *values;
} portion;

typedef struct spread_trial {
    rank_site *site;
    case_instance on_reference;
    sphere_state part;
    geodet_sht_share share;
    portion input, mask, output;
    char *results[RUNS]; /* the expected output, with this rank's share of each run laid over it */
    trespass seen;
} spread_trial;

static void whole_name(const char *name, char whole[CASE_NAME_BYTES]) {
    snprintf(whole, CASE_NAME_BYTES, "sphere/%s", name + strlen(prefix));
}

static bool parse(const char *text, test_case *entry) {
    char whole[CASE_NAME_BYTES];
    sphere_problem problem;
    if (strncmp(text, prefix, strlen(prefix)) != 0)
        return false;
    whole_name(text, whole);
    if (!sphere_problem_parse(whole, &problem) || problem.operation > SPHERE_ANALYSIS ||
        problem.order != GEODET_ORDER_RING || problem.unaligned || !sphere_case_parse(whole, entry))
        return false;
    memcpy(whole, entry->name, sizeof whole);
    return snprintf(entry->name, sizeof entry->name, "%s%s", prefix, whole + strlen("sphere/")) <
           (int)sizeof entry->name;
}

static void list_pixels(const geodet_sht_share *share, portion *of) {
    for (int64_t i = 0; i < share->north_pixels; i++)
        of->places[i] = share->north_first + i;
    for (int64_t i = 0; i < share->south_pixels; i++)
        of->places[share->north_pixels + i] = share->south_first + i;
}

static void list_modes(const geodet_sht_share *share, const sphere_problem *p, portion *of) {
    int64_t *next = of->places;
    for (int64_t i = 0; i < share->orders; i++) {
        const int64_t m = share->first_order + i * share->order_step;
        for (int64_t l = 0; l <= p->lmax; l++) {
            if (p->dense)
                of->places[l * share->orders + i] = l * (p->mmax + 1) + m;
            else if (l >= m)
                *next++ = m * (2 * p->lmax + 1 - m) / 2 + l;
        }
    }
}

/* Copies the share out of `whole`, or back into it. */
static void move_share(const portion *of, char *whole, bool back) {
    const int64_t width = geodet_dtype_bytes(of->shape.dtype);
    const int64_t items = array_elements(&of->shape) / of->length;
    for (int64_t item = 0; item < items; item++) {
        char *start = whole + item * (array_bytes(&of->whole) / items);
        for (int64_t i = 0; i < of->length; i++) {
            char *there = start + of->places[i] * width;
            char *here = of->values + (item * of->length + i) * width;
            memcpy(back ? there : here, back ? here : there, (size_t)width);
        }
    }
}

static portion share_of(const spread_trial *trial, const geodet_array *whole) {
    const geodet_sht_share *share = &trial->share;
    const bool modes = dtype_parts(whole->dtype) == 2;
    portion of = {*whole, *whole,
                  .length =
                      modes ? share->coefficients : share->north_pixels + share->south_pixels};
    of.shape.device = trial->site->where.device;
    of.shape.shape[whole->ndim - 1] =
        modes && trial->part.problem.dense ? share->orders : of.length;
    of.places = allocate_zeroed((size_t)of.length, sizeof *of.places);
    of.values = allocate_zeroed((size_t)array_bytes(&of.shape), 1);
    if (modes)
        list_modes(share, &trial->part.problem, &of);
    else
        list_pixels(share, &of);
    move_share(&of, whole->data, false);
    return of;
}

static arena_window all_of(const portion *of) {
    return (arena_window){.rows = of->values != NULL, .row_bytes = array_bytes(&of->shape)};
}

static geodet_status load(const spread_trial *trial, const portion *from, bool is_input, int run,
                          arena *memory, geodet_array *array) {
    TRY(arena_reset(memory, &trial->site->where, array_bytes(&from->shape),
                    arena_poison(is_input ? !run : run)));
    if (is_input)
        arena_paste(memory, all_of(from), from->values);
    *array = from->shape;
    array->data = arena_data(memory);
    return arena_upload(memory);
}

static geodet_status check_input(spread_trial *trial, const portion *from, const arena *memory) {
    TRY(arena_download(memory));
    trial->seen.input_changed |=
        !arena_cut_equals(memory, all_of(from), from->values) || !arena_is_blank(memory);
    return GEODET_OK;
}

static geodet_status run_once(spread_trial *trial, int run, rank_finding *found) {
    rank_site *site = trial->site;
    sphere_state *part = &trial->part;
    TRY(load(trial, &trial->input, true, run, &site->input, &part->input.array));
    TRY(load(trial, &trial->mask, true, run, &site->mask, &part->mask.array));
    TRY(load(trial, &trial->output, false, run, &site->output, &part->output.array));
    case_instance instance = {.state = part};
    int64_t bytes = 0;
    TRY(geodet_sht_workspace_bytes(part->plan,
                                   part->problem.batch * sphere_components(&part->problem),
                                   &part->analysis, &bytes));
    TRY(site_call(site, bytes, run, &instance.call));
    TRY(sphere_family.run(&instance));
    TRY(site_wait(site));

    TRY(check_input(trial, &trial->input, &site->input));
    TRY(check_input(trial, &trial->mask, &site->mask));
    TRY(arena_download(&site->output));
    arena_cut(&site->output, all_of(&trial->output), trial->output.values);
    const size_t whole_bytes = (size_t)array_bytes(&trial->output.whole);
    trial->results[run] = allocate_zeroed(whole_bytes, 1);
    if (whole_bytes)
        memcpy(trial->results[run], trial->output.whole.data, whole_bytes);
    move_share(&trial->output, trial->results[run], true);
    /* The matrix gets its size later: a stray is around the share, and has no place in it. */
    return finding_inspect(found, site, geodet_dtype_bytes(trial->output.shape.dtype),
                           &trial->seen);
}

static geodet_status judge(const spread_trial *trial, rank_finding *found) {
    const sphere_problem *p = &trial->part.problem;
    geodet_contract contract;
    geodet_contract_init(&contract, sizeof contract);
    TRY(geodet_contract_describe(sphere_kind(p), p->precision, p->lmax, &contract));
    geodet_array runs[RUNS] = {trial->output.whole, trial->output.whole};
    for (int run = 0; run < RUNS; run++)
        runs[run].data = trial->results[run];
    found->exact = !strcmp(trial->site->where.name, trial->site->reference.name);
    found->rows = p->batch;
    found->columns = p->batch ? array_elements(&runs[0]) / p->batch : 0;
    found->window = (rectangle){0, 0, found->rows, found->columns};
    return finding_compare(found, (geodet_comparison){.size = sizeof(geodet_comparison),
                                                      .expected = &trial->output.whole,
                                                      .first_run = &runs[0],
                                                      .second_run = &runs[1],
                                                      .contract = found->exact ? NULL : &contract});
}

static geodet_status run_trial(spread_trial *trial, const char *name, rank_finding *found) {
    rank_site *site = trial->site;
    TRY(sphere_family.prepare(name, &site->reference, &trial->on_reference));
    const sphere_state *whole = trial->on_reference.state;
    const sphere_problem *p = &whole->problem;
    if (site->ranks > p->mmax + 1 || site->ranks > (geodet_grid_rings(whole->grid) + 1) / 2) {
        found->inapplicable = true;
        snprintf(found->message, sizeof found->message, "too small to spread over %d ranks",
                 site->ranks);
        return GEODET_OK;
    }
    TRY(sphere_family.run(&trial->on_reference));
    const geodet_sht_options options = sphere_plan_options(p);
    geodet_sht_share_init(&trial->share, sizeof trial->share);
    TRY(geodet_sht_share_describe(whole->grid, &options, site->rank, site->ranks, &trial->share));
    trial->part = (sphere_state){*p, &site->where, .analysis = whole->analysis};
    trial->input = share_of(trial, &whole->input.array);
    trial->output = share_of(trial, &whole->output.array);
    if (whole->analysis.mask) {
        trial->mask = share_of(trial, whole->analysis.mask);
        trial->part.analysis.mask = &trial->part.mask.array;
    }
    geodet_call call;
    TRY(site_call(site, 0, 0, &call));
    TRY(geodet_sht_create_spread(site->where.context, site->comm, whole->grid, site->where.device,
                                 &options, &call, &trial->part.plan));
    for (int run = 0; run < RUNS; run++)
        TRY(run_once(trial, run, found));
    TRY(judge(trial, found));
    if (trial->seen.first_stray >= 0)
        trial->seen.first_stray = INT64_MAX;
    finding_add_trespass(found, &trial->seen);
    return GEODET_OK;
}

static geodet_status check_rank(const char *name, rank_site *site, rank_finding *found) {
    char whole[CASE_NAME_BYTES];
    whole_name(name, whole);
    spread_trial trial = {.site = site};
    const geodet_status status = run_trial(&trial, whole, found);
    geodet_sht_destroy(trial.part.plan);
    sphere_family.release(&trial.on_reference);
    const portion *portions[] = {&trial.input, &trial.mask, &trial.output};
    for (size_t i = 0; i < COUNT_OF(portions); i++) {
        free(portions[i]->places);
        free(portions[i]->values);
    }
    for (int run = 0; run < RUNS; run++)
        free(trial.results[run]);
    return status;
}

const case_family spread_family = {spread_rows, parse, .check_rank = check_rank};

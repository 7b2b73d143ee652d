/* The arithmetic of a tile reduction, on one rank. */
#include "buffer.h"
#include "ranks.h"

#include <stdlib.h>

typedef struct combine_state {
    tile_problem problem;
    const target *where;
    case_buffer input, output;
    geodet_tile *tiles;
} combine_state;

static geodet_status fill_tiles(const combine_state *state, const char *name) {
    geodet_array staged;
    TRY(buffer_stage(&state->input, &staged));
    for (int32_t i = 0; i < state->problem.terms; i++) {
        const geodet_array tile = array_item(&staged, i);
        require_ok(geodet_array_fill(
            &tile, state->problem.special ? GEODET_FILL_SPECIAL : GEODET_FILL_SEEDED, name, i));
    }
    return buffer_upload(&state->input, &staged, state->where->stream);
}

static geodet_status prepare(const char *name, const target *where, case_instance *instance) {
    combine_state *state = allocate_zeroed(1, sizeof *state);
    *instance = (case_instance){.state = state, .streams = true};
    geodet_call_init(&instance->call, sizeof instance->call);
    instance->call.stream = where->stream;
    state->where = where;
    if (!tile_problem_parse(name, &state->problem))
        die("malformed case name: %s", name);
    const tile_problem *p = &state->problem;
    const geodet_array stack = {NULL, p->dtype, where->device, 3, {p->terms, p->rows, p->columns}};
    TRY(buffer_allocate(&state->input, stack, false));
    TRY(buffer_allocate(&state->output, array_item(&stack, 0), false));
    state->tiles = allocate_zeroed((size_t)p->terms, sizeof *state->tiles);
    for (int64_t i = 0; i < p->terms; i++)
        state->tiles[i] = (geodet_tile){array_item(&state->input.array, i), p->columns};
    instance->data_bytes = array_bytes(&state->input.array) + array_bytes(&state->output.array);
    return fill_tiles(state, name);
}

static geodet_status run(const case_instance *instance) {
    const combine_state *state = instance->state;
    const geodet_tile out = {state->output.array, state->problem.columns};
    return geodet_tile_combine(state->where->context, state->tiles, state->problem.terms, &out,
                               state->problem.reduction, &instance->call);
}

static void release(case_instance *instance) {
    combine_state *state = instance->state;
    buffer_free(&state->input);
    buffer_free(&state->output);
    free(state->tiles);
    free(state);
    instance->state = NULL;
}

const case_family combine_family = {combine_rows, combine_case_parse, prepare, run, release, NULL};

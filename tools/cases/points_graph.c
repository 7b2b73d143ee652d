/* graph/count|edges/QUERIESxK/gGAPS[/i32][/narrow]
 *
 * GAPS in a hundred neighbours are missing. The index is int32 if i32, and the edges if narrow. */
#include "arrays.h"

enum { INDEX, OFFSETS, EDGES };

typedef struct graph_problem {
    bool lists;
    int64_t queries;
    int64_t k;
    int64_t gaps;
    geodet_dtype index_dtype;
    geodet_dtype edge_dtype;
} graph_problem;

typedef struct graph_state {
    case_arrays arrays;
    graph_problem problem;
} graph_state;

static const case_row rows[] = {
    {"graph/{count,edges}/{300x5,7x70,1x1}/g{0,40}", false},
    {"graph/{count,edges}/{0x5/g0,5x0/g0,50x3/g100,2500x2/g90}/i32", false},
    {"graph/edges/100x33/g30{,/i32}/narrow", false},
    {"graph/{count,edges}/{300000x5,2000x1024}/g30{,/i32/narrow}", false},
    {"graph/{count,edges}/10000000x5/g1", true},
    {NULL, false},
};

static bool parse_problem(const char *text, graph_problem *p) {
    *p = (graph_problem){.lists = take_word(&text, "graph/edges")};
    if ((!p->lists && !take_word(&text, "graph/count")) || !take_number(&text, "/", &p->queries) ||
        !take_number(&text, "x", &p->k) || !take_number(&text, "/g", &p->gaps))
        return false;
    p->index_dtype = take_word(&text, "/i32") ? GEODET_INT32 : GEODET_INT64;
    p->edge_dtype = take_word(&text, "/narrow") ? GEODET_INT32 : GEODET_INT64;
    return !*text && p->gaps <= 100 && p->queries * p->k <= INT32_MAX;
}

static bool parse(const char *text, test_case *entry) {
    graph_problem p;
    return parse_problem(text, &p) && case_describe(text, 2 * (double)(p.queries * p.k), entry);
}

static geodet_status prepare(const char *name, const target *where, case_instance *instance) {
    graph_state *state = arrays_open(sizeof *state, name, where, instance);
    case_arrays *arrays = &state->arrays;
    const graph_problem *p = &state->problem;
    if (!parse_problem(name, &state->problem))
        die("malformed case name: %s", name);
    TRY(arrays_add_input(instance, INDEX,
                         (geodet_array){NULL, p->index_dtype, 0, 2, {p->queries, p->k}}));
    for (int64_t i = 0; i < p->queries * p->k; i++) {
        const bool missing = arrays_pick(arrays, 100) < p->gaps;
        array_set_integer(&arrays->staged[INDEX], i,
                          missing ? -1 - (i % 7 == 0) : arrays_pick(arrays, p->queries));
    }
    TRY(arrays_upload(arrays));
    TRY(arrays_add_output(instance, OFFSETS,
                          (geodet_array){NULL, GEODET_INT64, 0, 1, {p->queries + 1}}));
    if (!p->lists)
        return GEODET_OK;
    instance->prepared_outputs = 1;
    int64_t total = 0;
    TRY(geodet_graph_count(where->context, arrays_at(arrays, INDEX), arrays_at(arrays, OFFSETS),
                           &total, &instance->call));
    return arrays_add_output(instance, EDGES,
                             (geodet_array){NULL, p->edge_dtype, 0, 2, {2, total}});
}

static geodet_status run(const case_instance *instance) {
    const graph_state *state = instance->state;
    geodet_context *context = state->arrays.where->context;
    const geodet_array *index = arrays_at(&state->arrays, INDEX);
    const geodet_array *offsets = arrays_at(&state->arrays, OFFSETS);
    if (!state->problem.lists)
        return geodet_graph_count(context, index, offsets, NULL, &instance->call);
    const geodet_array query_rows = array_item(arrays_at(&state->arrays, EDGES), 0);
    const geodet_array point_rows = array_item(arrays_at(&state->arrays, EDGES), 1);
    return geodet_graph_edges(context, index, offsets, &query_rows, &point_rows, &instance->call);
}

const case_family graph_family = {rows, parse, prepare, run, arrays_release, NULL};

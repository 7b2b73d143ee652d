/* graph/count|edges/QUERIESxK/gGAPS[/i32][/narrow]
 *
 * GAPS in a hundred neighbours are missing. The index is int32 if i32, and the edges if narrow. */
#include "polygons_state.h"

enum { INDEX, OFFSETS, QUERY_ROWS, POINT_ROWS };

typedef struct graph_problem {
    bool lists;
    int64_t queries;
    int64_t k;
    int64_t gaps;
    geodet_dtype index_dtype;
    geodet_dtype edge_dtype;
} graph_problem;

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
    if (!parse_problem(text, &p))
        return false;
    const double elements = (double)p.queries * (double)p.k;
    return plane_case_accept(text, 2e-8 * elements, elements, entry);
}

static geodet_status prepare(const char *name, const target *where, case_instance *instance) {
    const plane_state *state = plane_begin(where, sizeof(graph_problem), instance);
    const graph_problem *p = state->problem;
    if (!parse_problem(name, state->problem))
        die("malformed case name: %s", name);
    geodet_array staged;
    TRY(plane_stage(instance, INDEX, p->index_dtype, p->queries, p->k, &staged));
    uint64_t seed = random_seed(name);
    for (int64_t i = 0; i < p->queries * p->k; i++) {
        const bool missing = random_below(&seed, 100) < p->gaps;
        array_set_integer(&staged, i,
                          missing ? -1 - (i % 7 == 0) : random_below(&seed, p->queries));
    }
    TRY(plane_upload(state, INDEX, &staged));
    TRY(plane_allocate(instance, OFFSETS, GEODET_INT64, p->queries + 1, ONE_AXIS));
    instance->streams = true;
    if (!p->lists)
        return GEODET_OK;
    int64_t total = 0;
    TRY(geodet_graph_count(where->context, plane_array(state, INDEX), plane_array(state, OFFSETS),
                           &total, &instance->call));
    TRY(plane_allocate(instance, QUERY_ROWS, p->edge_dtype, total, ONE_AXIS));
    return plane_allocate(instance, POINT_ROWS, p->edge_dtype, total, ONE_AXIS);
}

static geodet_status run(const case_instance *instance) {
    const plane_state *state = instance->state;
    const graph_problem *p = state->problem;
    geodet_context *context = state->where->context;
    const geodet_array *index = plane_array(state, INDEX);
    const geodet_array *offsets = plane_array(state, OFFSETS);
    if (!p->lists)
        return geodet_graph_count(context, index, offsets, NULL, &instance->call);
    return geodet_graph_edges(context, index, offsets, plane_array(state, QUERY_ROWS),
                              plane_array(state, POINT_ROWS), &instance->call);
}

const case_family graph_family = {rows, parse, prepare, run, plane_release, NULL};

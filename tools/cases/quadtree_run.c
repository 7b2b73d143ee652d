/* quadtree/census|label|tile/SHAPE/POINTS/sLEAF_SIZE/f32|f64[/mMARGIN][/others][/i32][/restored]
 *
 * A census makes the tree, and a tiling then labels its points, both in each call. The margin is in
 * thousandths, and asks for the interior. Others are new points of the other precision. A restored
 * tree is made again from its leaves. */
#include "points.h"
#include "polygons_shared.h"

#include <math.h>

enum { CENSUS, LABEL, TILE };
enum { POINTS, OTHERS, LABELS, INTERIOR };
enum { SLIDE, EXTREME, ADJACENT, HALVING, NOWHERE };

typedef struct quadtree_problem {
    int task;
    int own_shape; /* or -1, and then it is one of the points family's */
    int cloud_shape;
    int64_t points;
    int64_t leaf_size;
    int64_t margin; /* -1 for none */
    geodet_dtype precision;
    bool others;
    bool narrow;
    bool restored;
} quadtree_problem;

typedef struct quadtree_state {
    case_arrays arrays;
    quadtree_problem problem;
    geodet_quadtree *tree;
} quadtree_state;

#define SHAPES "{slide,lattice,twins,outliers,line,spot,clusters,special,extreme,adjacent}"

static const case_row rows[] = {
    {"quadtree/census/" SHAPES "/200/s7/f64", false},
    {"quadtree/label/" SHAPES "/200/s20/f32/m500", false},
    {"quadtree/label/{lattice,clusters,special,extreme}/100/s1/f64/m0/others/i32", false},
    {"quadtree/{census,label}/{slide/0,slide/1,nowhere/9,halving/20}/s1/f32", false},
    {"quadtree/{label,tile}/clusters/{20,3000}/s5/f64/m100/restored", false},
    {"quadtree/tile/slide/3000/s{2,5000}/f32/m1000", false},
    {"quadtree/tile/" SHAPES "/20000/s{1/f64,300/f32}/m100", false},
    {"quadtree/tile/halving/7000/s1/f64/m0", false},
    {"quadtree/tile/{slide,clusters}/1000000/s{3,50000}/f32/m20000/others", false},
    {"quadtree/tile/slide/{10000000,100000000}/s50000/f32/m20000", true},
    {NULL, false},
};

static bool parse_problem(const char *text, quadtree_problem *p) {
    static const char *const tasks[] = {"census", "label", "tile", NULL};
    static const char *const shapes[] = {"slide",   "extreme", "adjacent",
                                         "halving", "nowhere", NULL};
    name_reader name = {text, false};
    name.bad = !take_word(&name.rest, "quadtree");
    *p = (quadtree_problem){.task = name_choice(&name, tasks), .margin = -1};
    p->own_shape = take_choice(&name.rest, shapes);
    p->cloud_shape = p->own_shape < 0 ? name_choice(&name, point_shapes) : 0;
    p->points = name_number(&name, "/");
    p->leaf_size = name_number(&name, "/s");
    p->precision = name_precision(&name);
    (void)take_number(&name.rest, "/m", &p->margin);
    p->others = take_word(&name.rest, "/others");
    p->narrow = take_word(&name.rest, "/i32");
    p->restored = take_word(&name.rest, "/restored");
    return !name.bad && !*name.rest && p->leaf_size > 0;
}

static bool parse(const char *text, test_case *entry) {
    quadtree_problem p;
    return parse_problem(text, &p) &&
           plane_case_describe(text, 3e-7 * (double)p.points, (double)p.points, entry);
}

static double coordinate(const quadtree_problem *p, geodet_dtype precision, uint64_t *state) {
    switch (p->own_shape) {
    case SLIDE: /* 10 million points share a square of 6,000 */
        return 3000 * sqrt((double)p->points / 1e7) * (random_uniform(state) + 1);
    case EXTREME: {
        const double at = random_extreme(state, precision);
        return nudged(at, (int)random_below(state, 3) * (at > 0 ? -1 : 1), precision);
    }
    case ADJACENT:
        return nudged(1, (int)random_below(state, 9) - 4, precision);
    case HALVING: /* each level parts few from the rest */
        return ldexp(1, -(int)random_below(state, p->points < 100 ? p->points : 100));
    default:
        return random_below(state, 2) ? NAN : -INFINITY;
    }
}

static geodet_status add_points(case_instance *instance, int which, geodet_dtype precision,
                                uint64_t seed) {
    const quadtree_state *state = instance->state;
    const quadtree_problem *p = &state->problem;
    TRY(arrays_add_input(instance, which, (geodet_array){NULL, precision, 0, 2, {p->points, 2}}));
    const geodet_array *staged = &state->arrays.staged[which];
    if (p->own_shape < 0)
        points_fill(staged, p->cloud_shape, seed);
    for (int64_t i = 0; p->own_shape >= 0 && i < 2 * p->points; i++)
        array_set(staged, i, coordinate(p, precision, &seed));
    return GEODET_OK;
}

static geodet_status make_tree(quadtree_state *state, const geodet_call *call) {
    geodet_quadtree_destroy(state->tree);
    geodet_context *context = state->arrays.where->context;
    TRY(geodet_quadtree_create(context, arrays_at(&state->arrays, POINTS), state->problem.leaf_size,
                               call, &state->tree));
    if (!state->problem.restored)
        return GEODET_OK;
    geodet_quadtree *first = state->tree;
    geodet_array leaves;
    TRY(geodet_quadtree_leaves(first, &leaves));
    const geodet_status status =
        geodet_quadtree_create_from_leaves(context, &leaves, call, &state->tree);
    geodet_quadtree_destroy(first);
    return status;
}

static geodet_status prepare(const char *name, const target *where, case_instance *instance) {
    quadtree_state *state = arrays_open(sizeof *state, name, where, instance);
    const quadtree_problem *p = &state->problem;
    instance->streams = false;
    if (!parse_problem(name, &state->problem))
        die("malformed case name: %s", name);
    TRY(add_points(instance, POINTS, p->precision, random_seed(name)));
    if (p->others)
        TRY(add_points(instance, OTHERS, other_precision(p->precision), ~random_seed(name)));
    TRY(arrays_upload(&state->arrays));
    if (p->task == CENSUS)
        return GEODET_OK;
    geodet_array each = {NULL, p->narrow ? GEODET_INT32 : GEODET_INT64, 0, 1, {p->points}};
    TRY(arrays_add_output(instance, LABELS, each));
    each.dtype = GEODET_BOOL;
    if (p->margin >= 0)
        TRY(arrays_add_output(instance, INTERIOR, each));
    return p->task == LABEL ? make_tree(state, &instance->call) : GEODET_OK;
}

static geodet_status run(const case_instance *instance) {
    quadtree_state *state = instance->state;
    const quadtree_problem *p = &state->problem;
    const case_arrays *arrays = &state->arrays;
    if (p->task != LABEL)
        TRY(make_tree(state, &instance->call));
    if (p->task == CENSUS)
        return GEODET_OK;
    return geodet_quadtree_label(state->tree, arrays_at(arrays, p->others ? OTHERS : POINTS),
                                 fmax(0, (double)p->margin / 1000), arrays_at(arrays, LABELS),
                                 arrays_at(arrays, INTERIOR), &instance->call);
}

static void release(case_instance *instance) {
    const quadtree_state *state = instance->state;
    geodet_quadtree_destroy(state->tree);
    arrays_release(instance);
}

const case_family quadtree_family = {rows, parse, prepare, run, release, NULL};

/* quadtree/census|label|tile/SHAPE/POINTS/sLEAF_SIZE/f32|f64[/mMARGIN][/others][/i32]
 *
 * A census makes the tree, and a tiling then labels its points, both in each call. The margin is in
 * thousandths, and asks for the interior. Others are new points of the other precision. */
#include "points.h"
#include "polygons_state.h"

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
} quadtree_problem;

#define SHAPES "{slide,lattice,twins,outliers,line,spot,clusters,special,extreme,adjacent}"

static const case_row rows[] = {
    {"quadtree/census/" SHAPES "/200/s7/f64", false},
    {"quadtree/label/" SHAPES "/200/s20/f32/m500", false},
    {"quadtree/label/{lattice,clusters,special,extreme}/100/s1/f64/m0/others/i32", false},
    {"quadtree/{census,label}/{slide/0,slide/1,nowhere/9,halving/20}/s1/f32", false},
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
    if (!take_word(&text, "quadtree"))
        return false;
    *p = (quadtree_problem){.task = take_choice(&text, tasks), .margin = -1};
    p->own_shape = take_choice(&text, shapes);
    p->cloud_shape = p->own_shape < 0 ? take_choice(&text, point_shapes) : 0;
    if (p->task < 0 || p->cloud_shape < 0 || !take_number(&text, "/", &p->points) ||
        !take_number(&text, "/s", &p->leaf_size) || !take_precision(&text, &p->precision))
        return false;
    (void)take_number(&text, "/m", &p->margin);
    p->others = take_word(&text, "/others");
    p->narrow = take_word(&text, "/i32");
    return !*text && p->leaf_size > 0;
}

static bool parse(const char *text, test_case *entry) {
    quadtree_problem p;
    return parse_problem(text, &p) &&
           plane_case_accept(text, 3e-7 * (double)p.points, (double)p.points, entry);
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

static geodet_status make_points(case_instance *instance, int slot, geodet_dtype precision,
                                 uint64_t seed) {
    const plane_state *state = instance->state;
    const quadtree_problem *p = state->problem;
    geodet_array staged;
    TRY(plane_stage(instance, slot, precision, p->points, 2, &staged));
    if (p->own_shape < 0)
        points_fill(&staged, p->cloud_shape, seed);
    for (int64_t i = 0; p->own_shape >= 0 && i < 2 * p->points; i++)
        array_set(&staged, i, coordinate(p, precision, &seed));
    return plane_upload(state, slot, &staged);
}

static geodet_status make_tree(plane_state *state, const geodet_call *call) {
    const quadtree_problem *p = state->problem;
    geodet_quadtree_destroy(state->tree);
    return geodet_quadtree_create(state->where->context, plane_array(state, POINTS), p->leaf_size,
                                  call, &state->tree);
}

static geodet_status prepare(const char *name, const target *where, case_instance *instance) {
    plane_state *state = plane_begin(where, sizeof(quadtree_problem), instance);
    const quadtree_problem *p = state->problem;
    if (!parse_problem(name, state->problem))
        die("malformed case name: %s", name);
    TRY(make_points(instance, POINTS, p->precision, random_seed(name)));
    if (p->others)
        TRY(make_points(instance, OTHERS,
                        p->precision == GEODET_FLOAT32 ? GEODET_FLOAT64 : GEODET_FLOAT32,
                        ~random_seed(name)));
    TRY(plane_allocate(instance, LABELS, p->narrow ? GEODET_INT32 : GEODET_INT64, p->points,
                       ONE_AXIS));
    TRY(plane_allocate(instance, INTERIOR, GEODET_BOOL, p->points, ONE_AXIS));
    return p->task == LABEL ? make_tree(state, &instance->call) : GEODET_OK;
}

static geodet_status run(const case_instance *instance) {
    plane_state *state = instance->state;
    const quadtree_problem *p = state->problem;
    if (p->task != LABEL)
        TRY(make_tree(state, &instance->call));
    if (p->task == CENSUS)
        return GEODET_OK;
    return geodet_quadtree_label(state->tree, plane_array(state, p->others ? OTHERS : POINTS),
                                 fmax(0, (double)p->margin / 1000), plane_array(state, LABELS),
                                 p->margin < 0 ? NULL : plane_array(state, INTERIOR),
                                 &instance->call);
}

const case_family quadtree_family = {rows, parse, prepare, run, plane_release, NULL};

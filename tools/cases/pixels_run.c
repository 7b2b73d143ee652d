/* pixels/reorder/nNSIDE/FROM/TO/bBATCH/eELEMENTS/DTYPE[/special][/unaligned]
 * pixels/mean|sum/nNSIDE/FROM/TO/bBATCH/nNSIDE/DTYPE[/special][/unaligned]
 * pixels/centres|locate/GRID/qCOUNT[/i32][/missing][/special]
 * A GRID is one of pixel_grids.h. Centres with a COUNT of 0 are those of all pixels. */
#include "arrays.h"
#include "pixel_grids.h"

#include <math.h>

#define XY "xy-s-e,xy-e-s,xy-w-n,xy-n-w,xy-s-w,xy-e-n,xy-w-s,xy-n-e"

static const case_row rows[] = {
    {"pixels/reorder/n{1,4}/{ring,nest,xy-e-n}/{ring,nest," XY "}/b2/e1/f32", false},
    {"pixels/reorder/n2/nest/ring/b{0,3}/e{0,1,3,4}/{f16,f64}{,/unaligned}", false},
    {"pixels/reorder/n3/ring/ring/b2/e1/i32", false},
    {"pixels/reorder/n64/{ring,nest,xy-w-s}/{ring,nest,xy-n-w}/b3/e1/{bf16,f32,i64}/special",
     false},
    {"pixels/reorder/n64/{nest,xy-e-s}/{ring,xy-s-e}/b5/e1/{f16,f64}{,/unaligned}", false},
    {"pixels/reorder/n256/{" XY "}/ring/b{1,2}/e1/f32", false},
    {"pixels/reorder/n128/ring/nest/b50/e{1,3}/f16", false},
    {"pixels/{mean,sum}/n{1,2,16}/{ring,nest}/{ring,xy-n-e}/b2/n{1,4,16}/f32/special", false},
    {"pixels/{mean,sum}/n{8,256}/xy-s-w/nest/b3/n{2,128}/f64/unaligned", false},
    {"pixels/centres/n{1,2,8}/{ring,nest," XY "}/q0", false},
    {"pixels/{centres,locate}/n{1,7,1000,536870911}/ring/q500{,/missing/special}", false},
    {"pixels/{centres,locate}/n{4,8192,536870912}/{nest,xy-w-s}/q500{,/special}", false},
    {"pixels/centres/n64/nest/q500/i32/missing", false},
    {"pixels/centres/{gauss,lobatto,equiangular,midpoint}/9x16/q0", false},
    {"pixels/{centres,locate}/{gauss/1x1,lobatto/2x3,equiangular/181x360,midpoint/64x268435456}"
     "/q500{,/missing/special}",
     false},
    {"pixels/centres/gauss/32x64/q500/i32/missing", false},
    {"pixels/{centres,locate}/{octahedral5,lopsided9x50}/q500{,/missing/special}", false},
    {"pixels/reorder/n1024/{ring/nest,nest/ring}/b16/e1/f32", true},
    {NULL, false},
};

enum { REORDER, MEAN, SUM, CENTRES, LOCATE };
enum { INPUT, OUTPUT, WORKSPACE };

typedef struct pixels_problem {
    int operation;
    pixel_grid grids[2];
    int64_t batch; /* or the count of directions */
    int64_t elements;
    geodet_dtype dtype;
    common_options options;
} pixels_problem;

typedef struct pixels_state {
    case_arrays arrays;
    pixels_problem problem;
    geodet_grid *grids[2];
} pixels_state;

static bool parse_problem(const char *text, pixels_problem *p) {
    static const char *const operations[] = {"reorder", "mean", "sum", "centres", "locate", NULL};
    name_reader name = {text, false};
    if (!take_word(&name.rest, "pixels"))
        return false;
    *p = (pixels_problem){.operation = name_choice(&name, operations), .elements = 1};
    p->grids[0] = p->grids[1] = name_pixel_grid(&name);
    if (p->operation >= CENTRES) {
        p->batch = name_number(&name, "/q");
    } else {
        name.bad |= p->grids[0].rings > 0;
        p->grids[1].order = name_order(&name);
        p->batch = name_number(&name, "/b");
        if (p->operation == REORDER)
            p->elements = name_number(&name, "/e");
        else
            p->grids[1].nside = name_number(&name, "/n");
        p->dtype = name_dtype(&name);
    }
    p->options = name_finish(&name);
    return !name.bad;
}

static bool parse(const char *text, test_case *entry) {
    pixels_problem p;
    if (!parse_problem(text, &p))
        return false;
    const double maps = p.operation >= CENTRES ? p.batch == 0 : (double)(p.batch * p.elements);
    const double pixels = fmax(pixel_grid_size(&p.grids[0]), pixel_grid_size(&p.grids[1]));
    return case_describe(
        text, (double)(p.batch + p.grids[0].rings * p.grids[0].rings) + maps * pixels, entry);
}

static geodet_status prepare_maps(pixels_state *state, case_instance *instance) {
    const pixels_problem *p = &state->problem;
    const target *where = state->arrays.where;
    geodet_array maps = {NULL,
                         p->dtype,
                         0,
                         p->operation == REORDER ? 3 : 2,
                         {p->batch, geodet_grid_pixels(state->grids[0]), p->elements}};
    TRY(arrays_add_input(instance, INPUT, maps));
    maps.shape[1] = geodet_grid_pixels(state->grids[1]);
    TRY(arrays_add_output(instance, OUTPUT, maps));
    if (p->operation == REORDER)
        return GEODET_OK;
    TRY(geodet_resize_workspace_bytes(where->context, where->device, state->grids[0],
                                      state->grids[1], p->dtype, p->batch,
                                      &instance->workspace_bytes));
    return arrays_add_workspace(instance, WORKSPACE);
}

/* Special pixels are at the ends of the map and of its polar caps. */
static int64_t pick_pixel(pixels_state *state) {
    const int64_t nside = state->problem.grids[0].nside;
    const int64_t pixels = geodet_grid_pixels(state->grids[0]);
    if (!state->problem.options.special || nside == 0)
        return arrays_pick(&state->arrays, pixels);
    const int64_t ring = 1 + arrays_pick(&state->arrays, nside);
    const int64_t pixel =
        (2 * ring * (ring - 1) - arrays_pick(&state->arrays, 2) + pixels) % pixels;
    return arrays_pick(&state->arrays, 2) ? pixel : pixels - 1 - pixel;
}

static geodet_status prepare_directions(pixels_state *state, case_instance *instance) {
    const pixels_problem *p = &state->problem;
    const bool all = p->operation == CENTRES && p->batch == 0;
    const int64_t count = all ? geodet_grid_pixels(state->grids[0]) : p->batch;
    const geodet_array pixels = {NULL, p->options.index_dtype, 0, 1, {count}};
    const geodet_array angles = {NULL, GEODET_FLOAT64, 0, 2, {count, 2}};
    TRY(arrays_add_output(instance, OUTPUT, p->operation == CENTRES ? angles : pixels));
    if (all)
        return GEODET_OK;
    TRY(arrays_add_input(instance, INPUT, p->operation == CENTRES ? pixels : angles));
    for (int64_t i = 0; i < count; i++) {
        if (p->operation == CENTRES)
            (void)arrays_set_index(&state->arrays, INPUT, i, pick_pixel(state));
        else
            pick_direction(&state->arrays, (double *)state->arrays.staged[INPUT].data + 2 * i);
    }
    return GEODET_OK;
}

static geodet_status prepare(const char *name, const target *where, case_instance *instance) {
    pixels_state *state = arrays_open(sizeof *state, name, where, instance);
    const pixels_problem *p = &state->problem;
    if (!parse_problem(name, &state->problem))
        die("malformed case name: %s", name);
    state->arrays.options = p->options;
    for (int side = 0; side < (p->operation >= CENTRES ? 1 : 2); side++)
        TRY(pixel_grid_create(&p->grids[side], &state->grids[side]));
    TRY((p->operation >= CENTRES ? prepare_directions : prepare_maps)(state, instance));
    return arrays_upload(&state->arrays);
}

static geodet_status run(const case_instance *instance) {
    const pixels_state *state = instance->state;
    geodet_context *context = state->arrays.where->context;
    const geodet_array *input = arrays_at(&state->arrays, INPUT);
    const geodet_array *output = arrays_at(&state->arrays, OUTPUT);
    geodet_grid *const *grids = state->grids;
    switch (state->problem.operation) {
    case REORDER:
        return geodet_reorder(context, grids[0], grids[1], 1, input, output, &instance->call);
    case CENTRES:
        return geodet_pixel_centres(context, grids[0], input, output, &instance->call);
    case LOCATE:
        return geodet_pixel_locate(context, grids[0], input, output, &instance->call);
    default:
        return geodet_resize(context, grids[0], grids[1],
                             state->problem.operation == MEAN ? GEODET_REDUCTION_MEAN
                                                              : GEODET_REDUCTION_SUM,
                             input, output, &instance->call);
    }
}

static void release(case_instance *instance) {
    pixels_state *state = instance->state;
    geodet_grid_destroy(state->grids[0]);
    geodet_grid_destroy(state->grids[1]);
    arrays_release(instance);
}

const case_family pixels_family = {rows, parse, prepare, run, release, NULL};

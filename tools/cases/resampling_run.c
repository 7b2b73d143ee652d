/* pixels/interpolate/GRID/bBATCH/qCOUNT/DTYPE/DTYPE[/adjoint][/dtheta|/dphi|/dboth][/special][/unaligned]
 * pixels/pad/nNSIDE/wWIDTH/bBATCH/cCHANNELS/eELEMENTS/DTYPE[/gradient][/special][/unaligned]
 * A GRID is one of pixel_grids.h, and the second DTYPE is the angles'. */
#include "arrays.h"
#include "pixel_grids.h"

#define INTERPOLATE "pixels/interpolate/"
#define PAD "pixels/pad/"

static const case_row rows[] = {
    {INTERPOLATE
     "{n1/ring,n3/ring,n1/nest,n8/nest,n8/xy-w-s}/b2/q300/f64/f64{,/adjoint}{,/special}",
     false},
    {INTERPOLATE "{gauss/1x1,lobatto/2x3,equiangular/9x16,midpoint/6x70,octahedral4,lopsided7x90}"
                 "/b2/q300/f64/f64{,/adjoint}{,/special}",
     false},
    {INTERPOLATE
     "{n4/nest,gauss/5x9}/b3/q300/f{32,64}/f32{,/adjoint}{,/dtheta,/dphi,/dboth}/special",
     false},
    {INTERPOLATE "n2/ring/b{0,1,37}/q{0,1,70}/f32/f64{,/adjoint}/unaligned", false},
    {INTERPOLATE "{n1/ring,n256/xy-n-e,octahedral96}/b{1,9}/q50000/f32/f32{,/adjoint}", false},
    {INTERPOLATE "n1024/nest/b11/q100000/f32/f64/adjoint", false},
    {PAD
     "{n1/w0,n1/w1,n3/w1,n3/w2,n3/w3,n8/w1,n8/w4,n8/w5,n8/w8}/b1/c{1,4}/e1/f{16,64}{,/gradient}",
     false},
    {PAD "n4/w2/b{0,2}/c{1,3}/e{1,2,8}/{bf16,f32}{,/gradient}/special", false},
    {PAD "n8/w3/b1/c2/e{1,8}/f16{,/gradient}/special/unaligned", false},
    {PAD "n64/w{0,1,3}/b2/{c33/e1,c1/e24,c2/e3}/{bf16,f32}{,/gradient}", false},
    {PAD "{n50/w7,n256/w2,n256/w128}/b1/c{1,4}/e1/f{16,64}{,/gradient}/special", false},
    {INTERPOLATE "n1024/ring/b1/q4000000/f32/f32{,/adjoint}", true},
    {PAD "n64/w1/b2/{c256/e1,c1/e256}/bf16{,/gradient}", true},
    {NULL, false},
};

enum { INPUT, OUTPUT, ANGLES, WORKSPACE };

typedef struct resampling_problem {
    bool pads;
    bool transposed;
    pixel_grid grid;
    int64_t batch;
    int64_t count;
    int64_t width;
    int64_t channels;
    int64_t elements;
    geodet_dtype dtype;
    geodet_dtype angle_dtype;
    geodet_derivative derivative;
    common_options options;
} resampling_problem;

typedef struct resampling_state {
    case_arrays arrays;
    resampling_problem problem;
    geodet_grid *grid;
} resampling_state;

static bool parse_problem(const char *text, resampling_problem *p) {
    static const char *const operations[] = {"interpolate", "pad", NULL};
    static const char *const derivatives[] = {"dtheta", "dphi", "dboth", NULL};
    name_reader name = {text, false};
    if (!take_word(&name.rest, "pixels"))
        return false;
    *p = (resampling_problem){.pads = name_choice(&name, operations) == 1};
    if (p->pads) {
        p->grid.nside = name_number(&name, "/n");
        p->width = name_number(&name, "/w");
        p->batch = name_number(&name, "/b");
        p->channels = name_number(&name, "/c");
        p->elements = name_number(&name, "/e");
        p->dtype = name_dtype(&name);
        p->transposed = take_word(&name.rest, "/gradient");
    } else {
        p->grid = name_pixel_grid(&name);
        p->batch = name_number(&name, "/b");
        p->count = name_number(&name, "/q");
        p->dtype = name_dtype(&name);
        p->angle_dtype = name_dtype(&name);
        name.bad |= p->angle_dtype != GEODET_FLOAT32 && p->angle_dtype != GEODET_FLOAT64;
        p->transposed = take_word(&name.rest, "/adjoint");
        p->derivative = (geodet_derivative)(take_choice(&name.rest, derivatives) + 1);
    }
    p->options = name_finish(&name);
    return !name.bad;
}

static bool parse(const char *text, test_case *entry) {
    resampling_problem p;
    if (!parse_problem(text, &p))
        return false;
    const double side = (double)(p.grid.nside + 2 * p.width);
    const double rings = p.batch ? (double)p.grid.rings : 0; /* an empty call does not find them */
    const double each = p.pads ? 12 * side * side * (double)p.channels * (double)p.elements
                               : pixel_grid_size(&p.grid) + 4 * (double)p.count;
    return case_describe(text, (double)p.batch * each + rings * rings, entry);
}

static geodet_status add_both(case_instance *instance, geodet_array from, geodet_array to) {
    const bool transposed = ((const resampling_state *)instance->state)->problem.transposed;
    TRY(arrays_add_input(instance, INPUT, transposed ? to : from));
    return arrays_add_output(instance, OUTPUT, transposed ? from : to);
}

static geodet_array faces_of(const resampling_problem *p, int64_t side) {
    return (geodet_array){
        NULL, p->dtype, 0, 6, {p->batch, 12, p->channels, side, side, p->elements}};
}

static geodet_status prepare_padding(resampling_state *state, case_instance *instance) {
    const resampling_problem *p = &state->problem;
    const target *where = state->arrays.where;
    TRY(geodet_pad_workspace_bytes(where->context, where->device, p->grid.nside, p->width, p->batch,
                                   p->channels, p->elements, &instance->workspace_bytes));
    return add_both(instance, faces_of(p, p->grid.nside),
                    faces_of(p, p->grid.nside + 2 * p->width));
}

static geodet_status prepare_interpolation(resampling_state *state, case_instance *instance) {
    const resampling_problem *p = &state->problem;
    const target *where = state->arrays.where;
    TRY(pixel_grid_create(&p->grid, &state->grid));
    TRY(add_both(instance,
                 (geodet_array){NULL, p->dtype, 0, 2, {p->batch, geodet_grid_pixels(state->grid)}},
                 (geodet_array){NULL, p->dtype, 0, 2, {p->batch, p->count}}));
    TRY(arrays_add_input(instance, ANGLES,
                         (geodet_array){NULL, p->angle_dtype, 0, 2, {p->count, 2}}));
    void *staged = state->arrays.staged[ANGLES].data;
    for (int64_t i = 0; i < 2 * p->count; i += 2) {
        double angles[2];
        pick_direction(&state->arrays, angles);
        for (int k = 0; k < 2; k++) {
            if (p->angle_dtype == GEODET_FLOAT32)
                ((float *)staged)[i + k] = (float)angles[k];
            else
                ((double *)staged)[i + k] = angles[k];
        }
    }
    return (p->transposed ? geodet_interpolate_adjoint_workspace_bytes
                          : geodet_interpolate_workspace_bytes)(
        where->context, where->device, state->grid, p->dtype, p->batch, p->count,
        &instance->workspace_bytes);
}

static geodet_status prepare(const char *name, const target *where, case_instance *instance) {
    resampling_state *state = arrays_open(sizeof *state, name, where, instance);
    const resampling_problem *p = &state->problem;
    if (!parse_problem(name, &state->problem))
        die("malformed case name: %s", name);
    state->arrays.options = p->options;
    TRY((p->pads ? prepare_padding : prepare_interpolation)(state, instance));
    TRY(arrays_add_workspace(instance, WORKSPACE));
    return arrays_upload(&state->arrays);
}

static geodet_status run(const case_instance *instance) {
    const resampling_state *state = instance->state;
    const resampling_problem *p = &state->problem;
    geodet_context *context = state->arrays.where->context;
    const geodet_array *input = arrays_at(&state->arrays, INPUT);
    const geodet_array *output = arrays_at(&state->arrays, OUTPUT);
    if (p->pads)
        return (p->transposed ? geodet_pad_gradient : geodet_pad)(context, p->width, 1, 3, input,
                                                                  output, &instance->call);
    return (p->transposed ? geodet_interpolate_adjoint : geodet_interpolate)(
        context, state->grid, p->derivative, input, arrays_at(&state->arrays, ANGLES), output,
        &instance->call);
}

static void release(case_instance *instance) {
    geodet_grid_destroy(((resampling_state *)instance->state)->grid);
    arrays_release(instance);
}

const case_family resampling_family = {rows, parse, prepare, run, release, NULL};

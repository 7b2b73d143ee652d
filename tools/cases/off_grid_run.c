/* directions/evaluate|adjoint/lLMAX[/mMMAX][/sSPIN]/bBATCH/qCOUNT/DTYPE[/tDIGITS][/dTHETAxPHI]
 *     [/a32][/bunched][/dense][/nophase][/gradient][/special][/unaligned]
 * directions/rotate/lLMAX/bBATCH/DTYPE[/dPSIxTHETAxPHI][/a32|a64][/dense][/nophase][/gradient]
 *     [/unaligned]
 * The tolerance is 10^-DIGITS, and `d` counts derivatives. `a` is the dtype of the angles' array.
 */
#include "arrays.h"

#include "support/random.h"

#include <math.h>

#define BOTH_WAYS "directions/{evaluate,adjoint}/"

static const case_row rows[] = {
    {BOTH_WAYS "l{0,1,16}/b1/q70/f{64,32}/special", false},
    {BOTH_WAYS "l9/s{1,2}/b3/q33/f64{,/d1x2/nophase/gradient}", false},
    {BOTH_WAYS "l12/m5/b2/q40/f32/t3/d2x1/a32/dense/special/unaligned", false},
    {BOTH_WAYS "l5/{b0/q9,b2/q0}/f64", false},
    {"directions/adjoint/l3/b2/q2100/f32/bunched", false},
    {BOTH_WAYS "l{40,64,135}/b5/q3000/f64{,/t1,/t6,/t10}/special", false},
    {BOTH_WAYS "l100/s{3,32}/b1/q3000/f{64,32}{,/d0x3,/d1x0/gradient}", false},
    {BOTH_WAYS "l30/b{1,19}/q20000/f{64,32}/bunched{,/special}", false},
    {BOTH_WAYS "l{512,700}/b3/q30000/f{64,32}/special", false},
    {BOTH_WAYS "l2100/s2/b2/q100000/f{64,32}", false},
    {"directions/rotate/l{0,1,2,9,33}/b2/f{64,32}", false},
    {"directions/rotate/l12/b{0,3}/f64/{d1x0x2,d0x3x1}/a{32,64}/dense/nophase{,/gradient}", false},
    {"directions/rotate/l{127,256,400}/b1/f{64,32}{,/dense/gradient/unaligned}", false},
    {"directions/rotate/l1500/b1/f64", false},
    {BOTH_WAYS "l1024/b1/q3000000/f{64,32}", true},
    {"directions/rotate/l1024/b1/f64", true},
    {NULL, false},
};

enum { EVALUATE, ADJOINT, ROTATE };
enum { INPUT, ANGLES, OUTPUT, WORKSPACE };

typedef struct problem {
    int operation;
    int64_t lmax, mmax, spin, batch, count, digits, angle_bits;
    int64_t derivatives[3];
    geodet_dtype dtype;
    bool bunched, dense, plain_phase, gradient;
    common_options options;
} problem;

typedef struct state {
    case_arrays arrays;
    problem problem;
    geodet_evaluator *plan;
} state;

static bool parse_problem(const char *text, problem *p) {
    static const char *const operations[] = {"evaluate", "adjoint", "rotate", NULL};
    name_reader name = {text, false};
    if (!take_word(&name.rest, "directions"))
        return false;
    *p = (problem){.operation = name_choice(&name, operations)};
    const bool rotates = p->operation == ROTATE;
    p->lmax = p->mmax = name_number(&name, "/l");
    if (!rotates) {
        (void)take_number(&name.rest, "/m", &p->mmax);
        (void)take_number(&name.rest, "/s", &p->spin);
    }
    p->batch = name_number(&name, "/b");
    p->count = rotates ? 0 : name_number(&name, "/q");
    p->dtype = name_dtype(&name);
    if (!rotates)
        (void)take_number(&name.rest, "/t", &p->digits);
    if (take_number(&name.rest, "/d", &p->derivatives[0]))
        for (int i = 1; i < (rotates ? 3 : 2); i++)
            p->derivatives[i] = name_number(&name, "x");
    if (take_number(&name.rest, "/a", &p->angle_bits))
        name.bad |= p->angle_bits != 32 && p->angle_bits != 64;
    p->bunched = !rotates && take_word(&name.rest, "/bunched");
    p->dense = take_word(&name.rest, "/dense");
    p->plain_phase = take_word(&name.rest, "/nophase");
    p->gradient = take_word(&name.rest, "/gradient");
    p->options = name_finish(&name);
    return !name.bad && p->mmax <= p->lmax &&
           (p->dtype == GEODET_FLOAT32 || p->dtype == GEODET_FLOAT64);
}

static bool parse(const char *text, test_case *entry) {
    problem p;
    if (!parse_problem(text, &p))
        return false;
    const double cube = pow((double)p.lmax + 1, 3);
    const double sets = (double)p.batch * (p.spin ? 2 : 1);
    return case_describe(text,
                         p.operation == ROTATE ? cube * (10 + sets) / 100
                                               : sets * (cube / 100 + 2 * (double)p.count),
                         entry);
}

/* Special directions are at the poles, on the seam, far round the sphere, or none at all. */
static void pick_direction(state *own, double *angles) {
    const double colatitudes[] = {0, M_PI, (float)M_PI, M_PI_2, 1e-9, -1e-9, 3.2, NAN};
    const double longitudes[] = {0, -1e-20, M_PI, 2 * M_PI, -63.9, 1e3, -1e18, INFINITY, NAN};
    case_arrays *arrays = &own->arrays;
    const double reach = own->problem.bunched ? 0.05 : 1;
    angles[0] = reach * M_PI_2 * (1 + random_uniform(&arrays->random));
    angles[1] = reach * 10 * random_uniform(&arrays->random);
    if (arrays->options.special && arrays_pick(arrays, 3) == 0)
        angles[0] = colatitudes[arrays_pick(arrays, COUNT_OF(colatitudes))];
    if (arrays->options.special && arrays_pick(arrays, 3) == 0)
        angles[1] = longitudes[arrays_pick(arrays, COUNT_OF(longitudes))];
}

static geodet_status add_directions(state *own, case_instance *instance, geodet_dtype dtype) {
    TRY(arrays_add_input(instance, ANGLES,
                         (geodet_array){NULL, dtype, 0, 2, {own->problem.count, 2}}));
    void *data = own->arrays.staged[ANGLES].data;
    double angles[2];
    for (int64_t i = 0; i < 2 * own->problem.count; i++) {
        if (i % 2 == 0)
            pick_direction(own, angles);
        if (dtype == GEODET_FLOAT32)
            ((float *)data)[i] = (float)angles[i % 2];
        else
            ((double *)data)[i] = angles[i % 2];
    }
    return GEODET_OK;
}

static geodet_modes modes_of(const problem *p) {
    return (geodet_modes){p->lmax, p->mmax, p->dense ? GEODET_LAYOUT_DENSE : GEODET_LAYOUT_PACKED,
                          0};
}

static geodet_status make_plan(state *own, case_instance *instance) {
    const problem *p = &own->problem;
    const target *where = own->arrays.where;
    geodet_sht_options options;
    geodet_sht_options_init(&options, sizeof options);
    options.lmax = p->lmax;
    options.mmax = p->mmax;
    options.spin = (int32_t)p->spin;
    options.precision = p->dtype;
    options.layout = modes_of(p).layout;
    options.phase = p->plain_phase ? GEODET_PHASE_NONE : GEODET_PHASE_CONDON_SHORTLEY;
    TRY(geodet_evaluator_create(where->context, where->device, &options,
                                p->digits ? pow(10, -(double)p->digits) : -1, &instance->call,
                                &own->plan));
    return geodet_evaluator_workspace_bytes(own->plan, p->batch * (p->spin ? 2 : 1), p->count,
                                            &instance->workspace_bytes);
}

static geodet_status prepare(const char *name, const target *where, case_instance *instance) {
    state *own = arrays_open(sizeof *own, name, where, instance);
    const problem *p = &own->problem;
    if (!parse_problem(name, &own->problem))
        die("malformed case name: %s", name);
    const bool rotates = p->operation == ROTATE;
    TRY(rotates ? geodet_rotate_workspace_bytes(where->context, where->device, p->lmax, p->batch,
                                                &instance->workspace_bytes)
                : make_plan(own, instance));
    const int64_t parts = p->spin ? 2 : 1;
    const geodet_array values = {NULL, p->dtype, 0, 3, {p->batch, parts, p->count}};
    const geodet_array sets = {
        NULL,
        p->dtype == GEODET_FLOAT32 ? GEODET_COMPLEX64 : GEODET_COMPLEX128,
        0,
        p->dense ? 4 : 3,
        {p->batch, parts,
         p->dense ? p->lmax + 1 : geodet_coefficient_count(p->lmax, p->mmax, GEODET_LAYOUT_PACKED),
         p->dense ? p->mmax + 1 : 0}};
    const bool to_values = !rotates && (p->operation == EVALUATE) != p->gradient;
    own->arrays.options.unaligned = p->options.unaligned;
    TRY(arrays_add_input(instance, INPUT, to_values || rotates ? sets : values));
    TRY(arrays_add_output(instance, OUTPUT, to_values ? values : sets));
    const geodet_dtype of_angles = p->angle_bits == 32 ? GEODET_FLOAT32 : GEODET_FLOAT64;
    own->arrays.options.special = !rotates && p->options.special; /* the directions alone are */
    if (!rotates)
        TRY(add_directions(own, instance, of_angles));
    else if (p->angle_bits)
        TRY(arrays_add_input(instance, ANGLES, (geodet_array){NULL, of_angles, 0, 1, {3}}));
    TRY(arrays_add_workspace(instance, WORKSPACE));
    return arrays_upload(&own->arrays);
}

static geodet_status run(const case_instance *instance) {
    const state *own = instance->state;
    const problem *p = &own->problem;
    const geodet_array *input = arrays_at(&own->arrays, INPUT);
    const geodet_array *angles = arrays_at(&own->arrays, ANGLES);
    const geodet_array *output = arrays_at(&own->arrays, OUTPUT);
    const int32_t counts[3] = {(int32_t)p->derivatives[0], (int32_t)p->derivatives[1],
                               (int32_t)p->derivatives[2]};
    if (p->operation == ROTATE) {
        const geodet_modes modes = modes_of(p);
        const geodet_rotation rotation = {sizeof rotation,
                                          {0.7, 2.1, -5.3},
                                          angles,
                                          {counts[0], counts[1], counts[2]},
                                          p->plain_phase ? GEODET_PHASE_NONE
                                                         : GEODET_PHASE_CONDON_SHORTLEY};
        return (p->gradient ? geodet_rotate_gradient : geodet_rotate)(
            own->arrays.where->context, input, &modes, &rotation, output, &instance->call);
    }
    const geodet_evaluation_options options = {sizeof options, counts[0], counts[1]};
    const bool evaluates = p->operation == EVALUATE;
    if (p->gradient)
        return geodet_evaluate_gradient(
            own->plan, evaluates ? GEODET_OPERATION_SYNTHESIS : GEODET_OPERATION_ADJOINT, input,
            angles, output, &options, &instance->call);
    return (evaluates ? geodet_evaluate : geodet_evaluate_adjoint)(own->plan, input, angles, output,
                                                                   &options, &instance->call);
}

static void release(case_instance *instance) {
    geodet_evaluator_destroy(((state *)instance->state)->plan);
    arrays_release(instance);
}

const case_family off_grid_family = {rows, parse, prepare, run, release, NULL};

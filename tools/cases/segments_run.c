/* segments/OPERATION/DTYPE/ROWSxCOLUMNS/sSEGMENTS/LAYOUT, and then in this order
 *     [/offsets], for the layout's lengths as offsets;
 *     [/bare|/a32], for min and max with no argument or one of int32;
 *     [/ties|/steep], for few different values, or for ones that lie hundreds apart;
 *     [/i32][/missing][/special][/unaligned]. */
#include "arrays.h"

#include <string.h>

#define GRADIENTS "{sum,mean,max,softmax}-gradient"

static const case_row rows[] = {
    {"segments/{sum,mean,min,max}/{f16,bf16,f32,f64,i32,i64}/{60x1,40x8}/s17/random/missing/"
     "special",
     false},
    {"segments/{softmax,sum-gradient,mean-gradient,min-gradient,softmax-gradient}/"
     "{f16,bf16,f32,f64}/"
     "{60x1,40x8}/s17/random/missing/special",
     false},
    {"segments/{sum,max,softmax}/{bf16,f32}/{150x3,70x35,70x64,12x512}/s5/{sorted,random}/i32",
     false},
    {"segments/" GRADIENTS "/f32/{150x3,70x35,70x64,12x512}/s5/gaps/i32", false},
    {"segments/{mean,min,softmax,softmax-gradient}/{f16,f32,f64}/70x8/s3/random/unaligned", false},
    {"segments/{sum,mean,max}-gradient/{f16,f32}/70x8/s3/sorted/missing/unaligned", false},
    {"segments/{sum,softmax}/f32/{189,192,195}x{1,8}/s3/{sorted,dealt}", false},
    {"segments/{sum,max}/f32/{4096x1/s1/sorted,4097x1/s1/sorted,8193x1/s2/dealt}", false},
    {"segments/{mean,min,softmax}/f32/{900x1,300x8}/s20/{skewed,gaps}/missing", false},
    {"segments/{min,max}/{f16,f32,i64}/{300x1,150x8}/s2/random/{bare,a32}/ties", false},
    {"segments/min-gradient/f32/50x3/s9/gaps/a32", false},
    {"segments/softmax/f{32,64}/200x{1,8}/s4/random/steep", false},
    {"segments/{sum,max,mean-gradient}/f32/50x1/s5000/{sorted,random}", false},
    {"segments/{mean,max,softmax,max-gradient}/f32/{0x3/s4,5x0/s4,0x3/s0,1x1/s1}/sorted", false},
    {"segments/{sum,softmax,mean-gradient,softmax-gradient}/f32/5x3/s0/sorted/missing", false},
    {"segments/product/{f16,bf16,f32,f64,i32,i64}/{60x1,40x8}/s17/random/missing/special", false},
    {"segments/product/{bf16,f32,f64,i64}/{4200x1,300x8}/s{1,3}/dealt", false},
    {"segments/product/f32/{0x3/s4,5x0/s4,1x1/s1}/sorted", false},
    {"segments/mean/i{32,64}/{4200x1,300x8}/s{1,3}/dealt/special", false},
    {"segments/{sum,mean,product,max,softmax,mean-gradient,max-gradient,softmax-gradient}/"
     "{f16,f64}/{60x1,300x8}/s17/{gaps,skewed}/offsets/missing",
     false},
    {"segments/{sum,min}/{f32,i64}/{128x4/s2,130x4/s2,8194x1/s2,12x1100/s5,0x3/s4}/sorted/offsets/"
     "i32",
     false},
    {"segments/{sum-gradient,softmax}/f32/{2100x1/s3000,5x3/s0,0x3/s4}/random/offsets/missing",
     false},
    {"segments/{sum,max}/f32/{32768x1/s3,33000x1/s900,33000x1/s3000}/skewed/missing", false},
    {"segments/mean/f32/{300x2,0x1}/s140000/random/i32", false},
    {"segments/softmax/f32/33000x1/s0/sorted/missing", false},

    {"segments/{sum,max,softmax,sum-gradient,mean-gradient}/f32/"
     "{330000x3/s3000,40000x64/s9000,600000x1/s2}/{random,skewed}/offsets/missing",
     false},
    {"segments/{sum,min}/{f32,i32}/{20000x64/s2000,32768x2/s131072,32769x1/s1025}/{sorted,random}",
     false},
    {"segments/sum/f32/2200000x1/s{1,1024,1048576,1048577}/{dealt,skewed}", false},
    {"segments/{mean,product}/{f32,i32,i64}/330000x{1,3}/s3000/skewed", false},
    {"segments/{sum,max,softmax}/{f16,f32}/{8192,8194}x{3,35}/s2/{sorted,dealt}", false},
    {"segments/{sum,mean,softmax,softmax-gradient}/f32/{262144,262145}x1/s1/sorted", false},
    {"segments/{mean,min}/{bf16,f32,f64,i32}/600000x1/s2/dealt/ties", false},
    {"segments/{sum,max,softmax,mean-gradient}/f{32,64}/330000x3/s3000/skewed/i32", false},
    {"segments/{sum,min}/f32/5000x512/s{1,700}/sorted", false},
    {"segments/{sum,max}/f32/60000x8/s11/{sorted,random}/missing/special", false},
    {"segments/{sum,max}/f32/200000x1/s{70000,2500000}/{sorted,random}/missing", false},
    {"segments/" GRADIENTS "/{bf16,f32}/20000x35/s1500/random/missing", false},
    {"segments/{sum,max}/f32/17000000x1/s1/sorted", false},
    {"segments/mean/f32/1000000x1/s5000000/random", false},

    {"segments/sum/f32/5120000x64/s320000/random", true},
    {"segments/max/f32/10000000x1/s{100000,4000000}/{sorted,random}", true},
    {"segments/{sum,softmax}/f32/10000000x1/s100000/{sorted,skewed}", true},
    {"segments/sum/f32/10000000x1/s1000000/random", true},
    {"segments/sum/f32/5000000x64/s500000/{random,skewed}/offsets", true},
    {NULL, false},
};

enum { SOFTMAX = GEODET_REDUCTION_PRODUCT + 1, OPERATIONS };
enum { OUTPUT, ARGUMENT, GROUPS, INPUT, GRADIENT, WORKSPACE };
enum { SORTED, RANDOM, DEALT, SKEWED, GAPS };

typedef struct segments_problem {
    int operation; /* a reduction, or SOFTMAX */
    bool gradient;
    geodet_dtype dtype;
    int64_t rows, columns, segments;
    int layout;
    bool by_offsets;
    bool has_argument;
    geodet_dtype argument_dtype;
    bool ties;
    bool steep;
    common_options options;
} segments_problem;

typedef struct segments_state {
    case_arrays arrays;
    segments_problem problem;
} segments_state;

static bool read_problem(const char *text, segments_problem *p) {
    static const char *const operations[] = {"sum",
                                             "mean",
                                             "min",
                                             "max",
                                             "product",
                                             "softmax",
                                             "sum-gradient",
                                             "mean-gradient",
                                             "min-gradient",
                                             "max-gradient",
                                             "product-gradient",
                                             "softmax-gradient",
                                             NULL};
    static const char *const layouts[] = {"sorted", "random", "dealt", "skewed", "gaps", NULL};
    name_reader name = {text, false};
    if (!take_word(&name.rest, "segments"))
        return false;
    const int choice = name_choice(&name, operations);
    *p = (segments_problem){.operation = choice % OPERATIONS, .gradient = choice >= OPERATIONS};
    p->dtype = name_dtype(&name);
    p->rows = name_number(&name, "/");
    p->columns = name_number(&name, "x");
    p->segments = name_number(&name, "/s");
    p->layout = name_choice(&name, layouts);
    p->by_offsets = take_word(&name.rest, "/offsets");
    p->has_argument =
        (p->operation == GEODET_REDUCTION_MIN || p->operation == GEODET_REDUCTION_MAX) &&
        (p->gradient || !take_word(&name.rest, "/bare"));
    p->argument_dtype =
        p->has_argument && take_word(&name.rest, "/a32") ? GEODET_INT32 : GEODET_INT64;
    p->ties = take_word(&name.rest, "/ties");
    p->steep = !p->ties && (p->dtype == GEODET_FLOAT32 || p->dtype == GEODET_FLOAT64) &&
               take_word(&name.rest, "/steep");
    p->options = name_finish(&name);
    const bool integer = p->dtype == GEODET_INT32 || p->dtype == GEODET_INT64;
    return !name.bad && choice != OPERATIONS + GEODET_REDUCTION_PRODUCT &&
           (!integer || choice < SOFTMAX) &&
           (p->segments > 0 || p->rows == 0 || p->options.missing);
}

static bool parse(const char *text, test_case *entry) {
    segments_problem p;
    return read_problem(text, &p) &&
           case_describe(text, (double)(p.rows + p.segments) * (double)p.columns, entry);
}

/* Sorted and dealt segments have equal lengths. A skewed batch has nine rows in ten in one. */
static int64_t group_of(const segments_problem *p, case_arrays *arrays, int64_t row) {
    if (p->segments == 0)
        return -1;
    switch (p->layout) {
    case SORTED:
        return row * p->segments / p->rows;
    case DEALT:
        return row % p->segments;
    case SKEWED:
        return arrays_pick(arrays, 10) ? p->segments / 3 : arrays_pick(arrays, p->segments);
    case GAPS:
        return arrays_pick(arrays, p->segments) / 3 * 3;
    default:
        return arrays_pick(arrays, p->segments);
    }
}

/* Missing rows lie in equal parts before the first offset and after the last. */
static void make_offsets(const segments_problem *p, case_arrays *arrays) {
    int64_t *lengths = allocate_zeroed((size_t)p->segments + 1, sizeof *lengths);
    int64_t missing = 0;
    for (int64_t row = 0; row < p->rows; row++) {
        if (p->segments == 0 || (p->options.missing && arrays_pick(arrays, 5) == 0))
            missing++;
        else
            lengths[group_of(p, arrays, row)]++;
    }
    const geodet_array *argument = &arrays->staged[ARGUMENT];
    for (int64_t segment = 0, start = missing / 2; segment <= p->segments; segment++) {
        array_set_integer(&arrays->staged[GROUPS], segment, start);
        for (int64_t c = 0; argument->data && lengths[segment] > 0 && c < p->columns; c++)
            array_set_integer(argument, segment * p->columns + c,
                              start + arrays_pick(arrays, lengths[segment]));
        start += lengths[segment];
    }
    free(lengths);
}

static void make_groups(const segments_problem *p, case_arrays *arrays) {
    const geodet_array *argument = &arrays->staged[ARGUMENT];
    for (int64_t row = 0; row < p->rows; row++) {
        const int64_t group = arrays_set_index(arrays, GROUPS, row, group_of(p, arrays, row));
        for (int64_t c = 0; argument->data && group >= 0 && c < p->columns; c++)
            if (arrays_pick(arrays, 2))
                array_set_integer(argument, group * p->columns + c, row);
    }
}

/* A gradient's argument is some row of each segment. */
static geodet_status make_segments(const segments_problem *p, case_instance *instance) {
    case_arrays *arrays = instance->state;
    const int64_t numbers = p->by_offsets ? p->segments + 1 : p->rows;
    TRY(arrays_add_input(instance, GROUPS,
                         (geodet_array){NULL, p->options.index_dtype, 0, 1, {numbers}}));
    const geodet_array like = {NULL, p->argument_dtype, 0, 2, {p->segments, p->columns}};
    if (p->has_argument)
        TRY((p->gradient ? arrays_add_input : arrays_add_output)(instance, ARGUMENT, like));
    const geodet_array *argument = &arrays->staged[ARGUMENT];
    if (argument->data)
        memset(argument->data, -1, (size_t)array_bytes(argument));
    (p->by_offsets ? make_offsets : make_groups)(p, arrays);
    return GEODET_OK;
}

/* A long product of random numbers is 0 in any order, unless they are odd, or within 1/64 of 1. */
static void keep_product_alive(const geodet_array *values, int64_t i, case_arrays *arrays) {
    const double near_one = 1 + (double)(arrays_pick(arrays, 2001) - 1000) / 64000;
    if (values->dtype == GEODET_INT32 || values->dtype == GEODET_INT64)
        array_set_integer(values, i, 2 * arrays_pick(arrays, 1000) - 999);
    else if (values->dtype == GEODET_FLOAT32 || values->dtype == GEODET_FLOAT64)
        array_set(values, i, near_one);
}

static void reshape_values(const segments_problem *p, case_arrays *arrays) {
    enum { DIFFERENT = 7 };
    const geodet_array *values = &arrays->staged[INPUT];
    const int64_t size = geodet_dtype_bytes(p->dtype);
    for (int64_t i = 0; i < p->rows * p->columns; i++) {
        if (p->steep)
            array_set(values, i, array_get(values, i) * (p->dtype == GEODET_FLOAT32 ? 60 : 400));
        if (p->operation == GEODET_REDUCTION_PRODUCT && !p->options.special)
            keep_product_alive(values, i, arrays);
        if (p->ties && i >= DIFFERENT)
            memcpy((char *)values->data + i * size,
                   (char *)values->data + arrays_pick(arrays, DIFFERENT) * size, (size_t)size);
    }
}

static geodet_status prepare(const char *name, const target *where, case_instance *instance) {
    segments_state *state = arrays_open(sizeof *state, name, where, instance);
    segments_problem *p = &state->problem;
    if (!read_problem(name, p))
        die("malformed case name: %s", name);
    state->arrays.options = p->options;
    TRY(make_segments(p, instance));
    const geodet_array values = {NULL, p->dtype, 0, 2, {p->rows, p->columns}};
    geodet_array result = values;
    if (p->operation != SOFTMAX)
        result.shape[0] = p->segments;
    if (!p->gradient || p->operation == SOFTMAX) {
        TRY(arrays_add_input(instance, INPUT, values));
        reshape_values(p, &state->arrays);
    }
    if (p->gradient)
        TRY(arrays_add_input(instance, GRADIENT, result));
    TRY(arrays_add_output(instance, OUTPUT, p->gradient ? values : result));

    int64_t *bytes = &instance->workspace_bytes;
    TRY(geodet_segment_workspace_bytes(where->context, where->device, p->dtype, p->rows, p->columns,
                                       p->segments, bytes));
    TRY(arrays_add(instance, WORKSPACE, (geodet_array){NULL, GEODET_BOOL, 0, 1, {*bytes}}));
    instance->data_bytes -= *bytes;
    instance->call.workspace = arrays_at(&state->arrays, WORKSPACE)->data;
    instance->call.workspace_bytes = *bytes;
    return arrays_upload(&state->arrays);
}

static geodet_status run(const case_instance *instance) {
    const segments_state *state = instance->state;
    const segments_problem *p = &state->problem;
    const case_arrays *arrays = &state->arrays;
    geodet_context *context = arrays->where->context;
    const geodet_array *groups = arrays_at(arrays, GROUPS);
    const geodet_array *input = arrays_at(arrays, INPUT);
    const geodet_array *gradient = arrays_at(arrays, GRADIENT);
    const geodet_array *argument = arrays_at(arrays, ARGUMENT);
    const geodet_array *output = arrays_at(arrays, OUTPUT);
    geodet_segment_options options;
    geodet_segment_options_init(&options, sizeof options);
    options.allow_missing = p->options.missing;
    options.by_offsets = p->by_offsets;
    const geodet_call *call = &instance->call;
    if (p->operation == SOFTMAX && p->gradient)
        return geodet_segment_softmax_gradient(context, input, gradient, groups, p->segments,
                                               output, &options, call);
    if (p->operation == SOFTMAX)
        return geodet_segment_softmax(context, input, groups, p->segments, output, &options, call);
    options.reduction = (geodet_reduction)p->operation;
    if (p->gradient)
        return geodet_segment_reduce_gradient(context, gradient, groups, argument, output, &options,
                                              call);
    return geodet_segment_reduce(context, input, groups, output, argument, &options, call);
}

const case_family segments_family = {rows, parse, prepare, run, arrays_release, NULL};

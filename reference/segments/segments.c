#include "spi_segments.h"

#include "elements.h"

/* One column of one segment. */
typedef struct column {
    const spi_segments *job;
    const int32_t *rows; /* rising */
    int64_t count;
    int64_t index;
    int64_t result; /* its element in an array of the result's shape */
    double *terms;  /* room for one number a row */
} column;

static int64_t element_of(const column *members, int64_t member) {
    return members->rows[member] * members->job->columns + members->index;
}

static double real_of(const column *members, const void *data, int64_t member) {
    return element_real(data, members->job->dtype, element_of(members, member));
}

static int64_t integer_of(const column *members, int64_t member) {
    return element_integer(members->job->input, members->job->dtype, element_of(members, member));
}

static void write_rounded(const column *members, int64_t element, double value) {
    element_set_real(members->job->output, members->job->dtype, element,
                     working(members->job->dtype, value));
}

/* Their sum or their product. The results of the runs replace the terms, until one is left. */
static double fold_terms(const column *members) {
    const bool multiplies = members->job->reduction == GEODET_REDUCTION_PRODUCT;
    double *terms = members->terms;
    for (int64_t count = members->count; count > 1;) {
        int64_t runs = 0;
        for (int64_t first = 0; first < count; first += SPI_SEGMENT_RUN) {
            double run = terms[first];
            for (int64_t i = first + 1; i < first + SPI_SEGMENT_RUN && i < count; i++)
                run = working(members->job->dtype, multiplies ? run * terms[i] : run + terms[i]);
            terms[runs++] = run;
        }
        count = runs;
    }
    return terms[0];
}

static bool beats(const column *members, int64_t member, int64_t best, bool largest) {
    if (spi_is_integer(members->job->dtype))
        return largest ? integer_of(members, member) > integer_of(members, best)
                       : integer_of(members, member) < integer_of(members, best);
    const double a = real_of(members, members->job->input, member);
    const double b = real_of(members, members->job->input, best);
    if (isnan(a) || isnan(b))
        return !isnan(b);
    return largest ? a > b : a < b;
}

static int64_t extreme_member(const column *members, bool largest) {
    int64_t best = 0;
    for (int64_t member = 1; member < members->count; member++)
        if (beats(members, member, best, largest))
            best = member;
    return best;
}

static void sum_integers(const column *members, int64_t divisor) {
    __int128_t sum = 0;
    for (int64_t member = 0; member < members->count; member++)
        sum += integer_of(members, member);
    element_set_integer(members->job->output, members->job->dtype, members->result,
                        (int64_t)(sum / divisor));
}

static void multiply_integers(const column *members) {
    uint64_t product = 1;
    for (int64_t member = 0; member < members->count; member++)
        product *= (uint64_t)integer_of(members, member);
    element_set_integer(members->job->output, members->job->dtype, members->result,
                        (int64_t)product);
}

static void reduce_column(const column *members) {
    const spi_segments *job = members->job;
    const int64_t divisor = job->reduction == GEODET_REDUCTION_MEAN ? members->count : 1;
    int64_t argument = -1;
    if (job->reduction == GEODET_REDUCTION_PRODUCT && spi_is_integer(job->dtype)) {
        multiply_integers(members);
    } else if (job->reduction == GEODET_REDUCTION_PRODUCT && members->count == 0) {
        write_rounded(members, members->result, 1);
    } else if (members->count == 0) {
        element_copy(job->output, members->result, NULL, 0, job->dtype);
    } else if (spi_is_extreme(job->reduction)) {
        const int64_t best = extreme_member(members, job->reduction == GEODET_REDUCTION_MAX);
        element_copy(job->output, members->result, job->input, element_of(members, best),
                     job->dtype);
        argument = members->rows[best];
    } else if (spi_is_integer(job->dtype)) {
        sum_integers(members, divisor);
    } else {
        for (int64_t member = 0; member < members->count; member++)
            members->terms[member] = real_of(members, job->input, member);
        write_rounded(members, members->result,
                      fold_terms(members) / working(job->dtype, (double)divisor));
    }
    if (job->argument)
        element_set_integer(job->argument, job->argument_dtype, members->result, argument);
}

static void reduce_gradient_column(const column *members) {
    const spi_segments *job = members->job;
    for (int64_t member = 0; member < members->count; member++) {
        if (job->reduction == GEODET_REDUCTION_MEAN)
            write_rounded(members, element_of(members, member),
                          element_real(job->gradient, job->dtype, members->result) /
                              working(job->dtype, (double)members->count));
        else if (job->reduction == GEODET_REDUCTION_SUM ||
                 element_integer(job->argument, job->argument_dtype, members->result) ==
                     members->rows[member])
            element_copy(job->output, element_of(members, member), job->gradient, members->result,
                         job->dtype);
    }
}

static double exponential(double t) {
    if (isnan(t))
        return NAN;
    if (t < -708)
        return 0;
    const double n = rint(t * 0x1.71547652b82fep0);
    const double r = (t - n * 0x1.62e42feep-1) - n * 0x1.a39ef35793c76p-33;
    double factorial = 6227020800; /* of 13 */
    double p = 1 / factorial;
    for (int i = 12; i >= 0; i--) {
        factorial /= i + 1;
        p = p * r + 1 / factorial;
    }
    return ldexp(p, (int)n);
}

static double softmax_term(const column *members, int64_t member, double peak) {
    const geodet_dtype dtype = members->job->dtype;
    return working(
        dtype, exponential(working(dtype, real_of(members, members->job->input, member) - peak)));
}

static void softmax_column(const column *members) {
    if (members->count == 0)
        return;
    const double peak = real_of(members, members->job->input, extreme_member(members, true));
    for (int64_t member = 0; member < members->count; member++)
        members->terms[member] = softmax_term(members, member, peak);
    const double sum = fold_terms(members);
    for (int64_t member = 0; member < members->count; member++)
        write_rounded(members, element_of(members, member),
                      softmax_term(members, member, peak) / sum);
}

static void softmax_gradient_column(const column *members) {
    const spi_segments *job = members->job;
    if (members->count == 0)
        return;
    for (int64_t member = 0; member < members->count; member++)
        members->terms[member] = working(job->dtype, real_of(members, job->gradient, member) *
                                                         real_of(members, job->input, member));
    const double sum = fold_terms(members);
    for (int64_t member = 0; member < members->count; member++)
        write_rounded(members, element_of(members, member),
                      real_of(members, job->input, member) *
                          working(job->dtype, real_of(members, job->gradient, member) - sum));
}

/* The terms, one segment's rows, each row's successor in its segment, and each segment's first. */
int64_t segments_workspace_bytes(const spi_segments *job, spi_segment_step step) {
    (void)step;
    return job->rows * (int64_t)sizeof(double) +
           (2 * job->rows + job->segments) * (int64_t)sizeof(int32_t);
}

/* -1 for none. */
static int64_t segment_of(const spi_segments *job, int64_t row) {
    if (!job->by_offsets)
        return element_integer(job->groups, job->group_dtype, row);
    for (int64_t low = 0, high = job->segments; low < high;) {
        const int64_t middle = (low + high) / 2;
        if (row < element_integer(job->groups, job->group_dtype, middle))
            high = middle;
        else if (row >= element_integer(job->groups, job->group_dtype, middle + 1))
            low = middle + 1;
        else
            return middle;
    }
    return -1;
}

static geodet_status each_column(const spi_segments *job, const spi_call *call,
                                 void (*visit)(const column *)) {
    if (job->segments == 0)
        return GEODET_OK;
    double *terms = call->workspace;
    int32_t *rows = (int32_t *)(terms + job->rows);
    int32_t *next = rows + job->rows;
    int32_t *first = next + job->rows;
    for (int64_t segment = 0; segment < job->segments; segment++)
        first[segment] = -1;
    for (int64_t row = job->rows - 1; row >= 0; row--) {
        const int64_t segment = segment_of(job, row);
        if (segment >= 0) {
            next[row] = first[segment];
            first[segment] = (int32_t)row;
        }
    }
    for (int64_t segment = 0; segment < job->segments; segment++) {
        int64_t count = 0;
        for (int32_t row = first[segment]; row >= 0; row = next[row])
            rows[count++] = row;
        for (int64_t c = 0; c < job->columns; c++)
            visit(&(column){job, rows, count, c, segment * job->columns + c, terms});
    }
    return GEODET_OK;
}

/* For an output of the values' shape, which is +0 wherever `visit` does not write. */
static geodet_status each_column_over_zeros(const spi_segments *job, const spi_call *call,
                                            void (*visit)(const column *)) {
    memset(job->output, 0, (size_t)(job->rows * job->columns * spi_element_bytes(job->dtype)));
    return each_column(job, call, visit);
}

geodet_status segments_reduce(const spi_segments *job, const spi_call *call) {
    return each_column(job, call, reduce_column);
}

geodet_status segments_reduce_gradient(const spi_segments *job, const spi_call *call) {
    return each_column_over_zeros(job, call, reduce_gradient_column);
}

geodet_status segments_softmax(const spi_segments *job, const spi_call *call) {
    return each_column_over_zeros(job, call, softmax_column);
}

geodet_status segments_softmax_gradient(const spi_segments *job, const spi_call *call) {
    return each_column_over_zeros(job, call, softmax_gradient_column);
}

/* Loops over the rows, in their own order. */
#include "element.h"
#include "segments/kernels.h"

typedef enum row_step { COPY, DIVIDE, CHOOSE, EXPONENTIAL, NORMALISE, PRODUCT, JACOBIAN } row_step;

/* E of geodet/segments.h, for a t that is not above 0. */
PART double exponential(double t) {
    /* Adding this rounds to a whole number, and leaves it in the lowest bits. */
    const double shifter = 0x1.8p52;
    const union {
        double value;
        uint64_t bits;
    } shifted = {t * 0x1.71547652b82fep0 + shifter};
    const double n = shifted.value - shifter;
    const double r = (t - n * 0x1.62e42feep-1) - n * 0x1.a39ef35793c76p-33;
    static const double coefficients[] = {1.0 / 479001600,
                                          1.0 / 39916800,
                                          1.0 / 3628800,
                                          1.0 / 362880,
                                          1.0 / 40320,
                                          1.0 / 5040,
                                          1.0 / 720,
                                          1.0 / 120,
                                          1.0 / 24,
                                          1.0 / 6,
                                          1.0 / 2,
                                          1,
                                          1};
    double p = 1.0 / 6227020800;
#pragma GCC unroll 13
    for (int i = 0; i < 13; i++)
        p = p * r + coefficients[i];
    const union {
        uint64_t bits;
        double value;
    } power = {(shifted.bits + 1023) << 52};
    return t < -708 ? 0 : p * power.value;
}

PART void fill_row(const spreading *spread, row_step step, int64_t row, int64_t columns) {
    const spi_segments *job = &spread->job;
    const int64_t segment = integer_at(job->groups, job->group_dtype, row);
    const stored *input = job->input;
    const stored *gradient = job->gradient;
    const working *sums = spread->by_segment;
    working *terms = spread->terms;
    stored *out = job->output;
    const int64_t own = row * columns;
    if (segment < 0) {
        if (step == EXPONENTIAL || step == PRODUCT)
            memset(terms + own, 0, (size_t)columns * sizeof *terms);
        else
            memset(out + own, 0, (size_t)columns * sizeof *out);
        return;
    }
    const working count =
        step == DIVIDE ? (working)(spread->starts[segment + 1] - spread->starts[segment]) : 1;
    for (int64_t i = own, s = segment * columns; i < own + columns; i++, s++) {
        if (step == COPY) {
            out[i] = gradient[s];
        } else if (step == DIVIDE) {
            out[i] = store(load(gradient[s]) / count);
        } else if (step == CHOOSE) {
            const stored offered = gradient[s];
            out[i] = integer_at(job->argument, job->argument_dtype, s) == row ? offered : 0;
        } else if (step == EXPONENTIAL) {
            terms[i] = load(input[i]) - load(((const stored *)spread->by_segment)[s]);
        } else if (step == NORMALISE) {
            out[i] = store(terms[i] / sums[s]);
        } else if (step == PRODUCT) {
            terms[i] = load(gradient[i]) * load(input[i]);
        } else {
            out[i] = store(load(input[i]) * (load(gradient[i]) - sums[s]));
        }
    }
}

PART void fill_rows(const void *shared, row_step step, int64_t from, int64_t to) {
    const spreading spread = *(const spreading *)shared;
    for (int64_t row = from; row < to && spread.job.columns == 1; row++)
        fill_row(&spread, step, row, 1);
    for (int64_t row = from; row < to && spread.job.columns > 1; row++)
        fill_row(&spread, step, row, spread.job.columns);
}

KERNEL void reduce_gradient(const void *shared, int64_t from, int64_t to) {
    const geodet_reduction reduction = ((const spreading *)shared)->job.reduction;
    if (reduction == GEODET_REDUCTION_SUM)
        fill_rows(shared, COPY, from, to);
    else if (reduction == GEODET_REDUCTION_MEAN)
        fill_rows(shared, DIVIDE, from, to);
    else
        fill_rows(shared, CHOOSE, from, to);
}

/* The differences come first, so that the costly loop is long however few the columns are. */
KERNEL void exponentials(const void *shared, int64_t from, int64_t to) {
    fill_rows(shared, EXPONENTIAL, from, to);
    const spreading *spread = shared;
    working *terms = spread->terms;
    for (int64_t i = from * spread->job.columns, end = to * spread->job.columns; i < end; i++)
        terms[i] = (working)exponential(terms[i]);
}

KERNEL void normalise(const void *shared, int64_t from, int64_t to) {
    fill_rows(shared, NORMALISE, from, to);
}

KERNEL void products(const void *shared, int64_t from, int64_t to) {
    fill_rows(shared, PRODUCT, from, to);
}

KERNEL void softmax_gradient(const void *shared, int64_t from, int64_t to) {
    fill_rows(shared, JACOBIAN, from, to);
}

const row_kernels FOR_ELEMENT(rows) = {reduce_gradient, exponentials, normalise, products,
                                       softmax_gradient};

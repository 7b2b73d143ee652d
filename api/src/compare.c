#include "compare.h"

#include "contract.h"
#include "sized.h"

#include <float.h>
#include <math.h>
#include <string.h>

const geodet_report blank_report = {.largest_absolute_at = -1, .largest_relative_at = -1};

void geodet_report_init(geodet_report *report, size_t size) {
    sized_init(report, size, &blank_report, sizeof blank_report);
}

const char *geodet_verdict_name(geodet_verdict verdict) {
    static const char *const names[] = {"pass",      "unstable",      "rounding", "gross",
                                        "unwritten", "input-changed", "overrun"};
    return (size_t)verdict < sizeof names / sizeof *names ? names[verdict] : "unknown";
}

typedef struct element {
    double real;
    double imaginary;
} element;

/* One item of the batch: elements `first` to `end` of both results. */
typedef struct item_view {
    const void *expected;
    const void *actual;
    geodet_dtype precision;
    bool is_complex;
    int64_t first;
    int64_t end;
    uint8_t *marks;
} item_view;

/* Squares are long double, which no double's square overflows or underflows. */
typedef struct item_scale {
    long double norm_squared;
    long double peak_squared;
    bool both_not_finite;
} item_scale;

static inline element element_at(const item_view *item, const void *data, int64_t index) {
    if (!item->is_complex)
        return (element){real_at(data, item->precision, index), 0};
    return (element){real_at(data, item->precision, 2 * index),
                     real_at(data, item->precision, 2 * index + 1)};
}

static bool is_finite(element value) {
    return isfinite(value.real) && isfinite(value.imaginary);
}

static long double squared(long double real, long double imaginary) {
    return real * real + imaginary * imaginary;
}

static item_scale measure_scale(const item_view *item, long double norm_floor) {
    long double sum = 0;
    long double peak = 0;
    bool expected_finite = true;
    bool actual_finite = true;
    for (int64_t i = item->first; i < item->end; i++) {
        const element expected = element_at(item, item->expected, i);
        actual_finite = actual_finite && is_finite(element_at(item, item->actual, i));
        if (!is_finite(expected)) {
            expected_finite = false;
            continue;
        }
        const long double square = squared(expected.real, expected.imaginary);
        sum += square;
        peak = square > peak ? square : peak;
    }
    const long double least = norm_floor * norm_floor;
    return (item_scale){fmaxl(sum, least), fmaxl(peak, least / (item->end - item->first)),
                        !expected_finite && !actual_finite};
}

static double ratio(long double error_squared, long double scale_squared) {
    return error_squared == 0 ? 0 : (double)sqrtl(error_squared / scale_squared);
}

void keep_largest(double value, int64_t at, double *largest, int64_t *largest_at) {
    if (value > *largest) {
        *largest = value;
        *largest_at = at;
    }
}

static void note_mismatch(const item_view *item, int64_t at, geodet_report *report) {
    report->mismatches++;
    if (item->marks)
        item->marks[at] = 1;
}

/* Adds the item to the report, and returns its largest error over its peak. */
static double compare_item(const item_view *item, item_scale scale, double element_bound,
                           geodet_report *report) {
    const long double allowed = scale.peak_squared * element_bound * element_bound;
    long double sum = 0;
    long double worst = 0;
    long double worst_relative = 0;
    for (int64_t i = item->first; i < item->end; i++) {
        const element expected = element_at(item, item->expected, i);
        const element actual = element_at(item, item->actual, i);
        if (!is_finite(expected) || !is_finite(actual)) {
            /* How far a NaN spreads depends on the terms that a back end skips as negligible. */
            if (scale.both_not_finite)
                continue;
            note_mismatch(item, i, report);
            keep_largest(INFINITY, i, &report->largest_absolute, &report->largest_absolute_at);
            keep_largest(INFINITY, i, &report->largest_relative, &report->largest_relative_at);
            report->norm_error = INFINITY;
            continue;
        }
        const long double error = squared((long double)actual.real - expected.real,
                                          (long double)actual.imaginary - expected.imaginary);
        const long double size = squared(expected.real, expected.imaginary);
        sum += error;
        if (error > allowed)
            note_mismatch(item, i, report);
        if (error > worst) {
            worst = error;
            keep_largest(ratio(error, 1), i, &report->largest_absolute,
                         &report->largest_absolute_at);
        }
        if (size > 0 && error > worst_relative * size) {
            worst_relative = error / size;
            keep_largest(ratio(error, size), i, &report->largest_relative,
                         &report->largest_relative_at);
        }
    }
    report->norm_error = fmax(report->norm_error, ratio(sum, scale.norm_squared));
    return ratio(worst, scale.peak_squared);
}

/* A third of the digits survive arithmetic in the next lower precision. */
static double lost_digits(geodet_dtype precision) {
    return cbrt(precision == GEODET_FLOAT32 ? FLT_EPSILON : DBL_EPSILON);
}

geodet_report compare_bounded(const result_pair *pair, geodet_contract contract) {
    const geodet_dtype precision = dtype_real(pair->dtype);
    geodet_report report = blank_report;
    report.elements = pair->elements;
    report.norm_bound = contract.norm_bound;
    const int64_t length = report.elements / pair->items;
    item_view item = {pair->expected, pair->actual, precision, precision != pair->dtype,
                      .marks = pair->marks};
    double element_error = 0;
    for (int64_t index = 0; index < pair->items; index++) {
        item.first = index * length;
        item.end = item.first + length;
        const item_scale scale = measure_scale(&item, pair->norm_floor(pair->user, index));
        element_error =
            fmax(element_error, compare_item(&item, scale, contract.element_bound, &report));
    }
    if (report.mismatches == 0 && report.norm_error <= contract.norm_bound)
        return report;
    report.verdict = fmax(report.norm_error, element_error) <= lost_digits(precision)
                         ? GEODET_VERDICT_ROUNDING
                         : GEODET_VERDICT_GROSS;
    return report;
}

typedef struct operation_inputs {
    const operation *op;
    void *const *data;
} operation_inputs;

static long double operation_floor(const void *user, int64_t item) {
    const operation_inputs *inputs = user;
    return inputs->op->methods->norm_floor(inputs->op, inputs->data, item);
}

static double number_at(const void *data, geodet_dtype dtype, int64_t index) {
    if (dtype == GEODET_INT32)
        return ((const int32_t *)data)[index];
    return dtype == GEODET_INT64 ? (double)((const int64_t *)data)[index]
                                 : real_at(data, dtype, index);
}

/* A wrong row is never rounding. */
static geodet_report compare_exact(const char *expected, const char *actual,
                                   const operand *output) {
    const geodet_dtype dtype = output->array->dtype;
    const int64_t size = geodet_dtype_bytes(dtype);
    geodet_report report = blank_report;
    report.elements = output->bytes / size;
    for (int64_t i = 0; i < report.elements; i++) {
        if (memcmp(expected + i * size, actual + i * size, (size_t)size) == 0)
            continue;
        const double wanted = number_at(expected, dtype, i);
        const double difference = fabs(number_at(actual, dtype, i) - wanted);
        const double absolute = isnan(difference) ? INFINITY : difference;
        report.mismatches++;
        keep_largest(absolute, i, &report.largest_absolute, &report.largest_absolute_at);
        keep_largest(isfinite(absolute) && wanted != 0 ? absolute / fabs(wanted) : INFINITY, i,
                     &report.largest_relative, &report.largest_relative_at);
    }
    const bool rounded = dtype == GEODET_FLOAT32 || dtype == GEODET_FLOAT64;
    if (report.mismatches > 0)
        report.verdict = rounded && report.largest_relative <= lost_digits(dtype)
                             ? GEODET_VERDICT_ROUNDING
                             : GEODET_VERDICT_GROSS;
    return report;
}

geodet_report compare_output(const operation *op, void *const *expected, int which,
                             const void *actual) {
    const operand *output = &op->operands[which];
    const geodet_dtype dtype = output->array->dtype;
    if (!op->methods->norm_floor)
        return compare_exact(expected[which], actual, output);
    const operation_inputs inputs = {op, expected};
    const result_pair pair = {.expected = expected[which],
                              .actual = actual,
                              .dtype = dtype,
                              .elements = output->bytes / geodet_dtype_bytes(dtype),
                              .items = op->items,
                              .norm_floor = operation_floor,
                              .user = &inputs};
    return compare_bounded(&pair, contract_of(op->kind, dtype_real(dtype), op->extent));
}

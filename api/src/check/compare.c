#include "compare.h"

#include "numbers.h"
#include "runtime/sized.h"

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

/* Keeps `value` and its position if it is the largest so far. */
static void keep_largest(double value, int64_t at, double *largest, int64_t *largest_at) {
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
    return cbrt(ldexp(1, -format_of(precision).fraction_bits));
}

static geodet_report compare_bounded(const result_pair *pair) {
    const comparison_rule *rule = pair->rule;
    const geodet_contract contract = rule->contract;
    const geodet_dtype precision = dtype_real(pair->dtype);
    geodet_report report = blank_report;
    report.elements = pair->elements;
    report.norm_bound = contract.norm_bound;
    const int64_t length = report.elements / rule->items;
    item_view item = {pair->expected, pair->actual, precision, precision != pair->dtype,
                      .marks = pair->marks};
    double element_error = 0;
    for (int64_t index = 0; index < rule->items; index++) {
        item.first = index * length;
        item.end = item.first + length;
        const item_scale scale = measure_scale(&item, rule->norm_floor(rule->user, index));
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

/* What lost digits explain of any element. A wrong integer is never rounding. */
static long double usual_slack(const result_pair *pair, int64_t count) {
    const number_format format = format_of(pair->dtype);
    long double peak = 0;
    for (int64_t i = 0; format.fraction_bits && i < count; i++) {
        const long double size = fabsl(number_of(pair->expected, format, i));
        peak = isfinite(size) && size > peak ? size : peak;
    }
    return peak * lost_digits(pair->dtype);
}

static long double distance(long double expected, long double actual) {
    if (isnan(expected) || isnan(actual))
        return isnan(expected) && isnan(actual) ? 0 : INFINITY;
    return expected == actual ? 0 : fabsl(actual - expected);
}

/* What another order of a reduction may change: ranks * epsilon * sum(|x|), for a sum. */
static long double reduction_slack(const result_pair *pair, int64_t count, int64_t index) {
    const comparison_rule *rule = pair->rule;
    const number_format format = format_of(pair->dtype);
    if (format.fraction_bits == 0 || rule->reduction > GEODET_REDUCTION_MEAN)
        return 0;
    const int64_t ranks = rule->terms->shape[0];
    long double sum = 0;
    for (int64_t rank = 0; rank < ranks; rank++)
        sum += fabsl(number_of(rule->terms->data, format, rank * count + index));
    return ldexpl(rule->reduction == GEODET_REDUCTION_SUM ? sum * ranks : sum,
                  -format.fraction_bits);
}

static geodet_report compare_exact(const result_pair *pair) {
    const comparison_rule *rule = pair->rule;
    const number_format format = format_of(pair->dtype);
    const int64_t parts = dtype_real(pair->dtype) == pair->dtype ? 1 : 2;
    const int64_t count = pair->elements * parts;
    geodet_report report = blank_report;
    report.elements = pair->elements;
    if (count == 0 || !memcmp(pair->expected, pair->actual, (size_t)(count * format.bits / 8)))
        return report;
    const long double everywhere = rule->terms ? 0 : usual_slack(pair, count);
    int64_t last = -1;
    for (int64_t i = 0; i < count; i++) {
        if (bits_at(pair->actual, format, i) == bits_at(pair->expected, format, i))
            continue;
        const int64_t at = i / parts;
        const long double expected = number_of(pair->expected, format, i);
        const long double error = distance(expected, number_of(pair->actual, format, i));
        keep_largest((double)error, at, &report.largest_absolute, &report.largest_absolute_at);
        if (expected != 0)
            keep_largest((double)(isfinite(expected) ? error / fabsl(expected) : error), at,
                         &report.largest_relative, &report.largest_relative_at);
        const bool explained =
            error == 0 || (isfinite(error) &&
                           error <= (rule->terms ? reduction_slack(pair, count, i) : everywhere));
        if (explained && rule->forgives_rounding)
            continue;
        /* A zero's sign or a NaN's payload differs by nothing, but has a position. */
        if (report.largest_absolute_at < 0)
            report.largest_absolute_at = at;
        if (report.verdict != GEODET_VERDICT_GROSS)
            report.verdict = explained ? GEODET_VERDICT_ROUNDING : GEODET_VERDICT_GROSS;
        report.mismatches += at != last;
        last = at;
        if (pair->marks)
            pair->marks[at] = 1;
    }
    return report;
}

static geodet_report compare_run(const result_pair *pair) {
    const bool exact = pair->rule->contract.norm_bound == 0 || pair->elements == 0;
    return exact ? compare_exact(pair) : compare_bounded(pair);
}

/* A result that equals the poison by chance does so in both runs. */
static bool left_poison(const char *first_run, const char *second_run, size_t bytes, size_t size) {
    const uint64_t fill = SECOND_POISON;
    for (size_t at = 0; at < bytes; at += size)
        if (memcmp(second_run + at, (const char *)&fill + at % sizeof fill, size) == 0 &&
            memcmp(first_run + at, second_run + at, size) != 0)
            return true;
    return false;
}

geodet_report compare_runs(result_pair first, const void *second_run) {
    const size_t bytes = (size_t)(first.elements * geodet_dtype_bytes(first.dtype));
    geodet_report report = compare_run(&first);
    if (!second_run || bytes == 0 || memcmp(first.actual, second_run, bytes) == 0)
        return report;
    result_pair second = first;
    second.actual = second_run;
    const geodet_report again = compare_run(&second);
    if (again.verdict > report.verdict)
        report = again;
    if (report.verdict == GEODET_VERDICT_PASS && !first.rule->forgives_rounding)
        report.verdict = GEODET_VERDICT_UNSTABLE;
    if (left_poison(first.actual, second_run, bytes, (size_t)format_of(first.dtype).bits / 8))
        report.verdict = GEODET_VERDICT_UNWRITTEN;
    return report;
}

#include "colour_limits.h"

#include "support/cli.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_SAMPLED = 1 << 18, FEWEST_SAMPLED = 20 };

typedef struct sample {
    double *sorted;
    int64_t count;
    bool map_has_zeros;
} sample;

value_range finite_range(const double *values, int64_t count) {
    value_range range = {INFINITY, -INFINITY};
    for (int64_t i = 0; i < count; i++)
        if (isfinite(values[i]))
            range = (value_range){fmin(range.low, values[i]), fmax(range.high, values[i])};
    return range;
}

static int compare_values(const void *a, const void *b) {
    const double first = *(const double *)a;
    const double second = *(const double *)b;
    return (first > second) - (first < second);
}

/* Zeros are left out: they fill what is empty or unobserved, and say nothing of the rest. */
static sample sample_nonzero(const double *values, int64_t count) {
    sample taken = {allocate_zeroed(MOST_SAMPLED, sizeof(double)), 0, false};
    int64_t eligible = 0;
    for (int64_t i = 0; i < count; i++) {
        eligible += isfinite(values[i]) && values[i] != 0;
        taken.map_has_zeros |= values[i] == 0;
    }
    /* Odd, so that it does not keep to a few longitudes of rings whose length is a power of two. */
    const int64_t stride = (eligible / MOST_SAMPLED + 1) | 1;
    for (int64_t i = 0, seen = 0; i < count; i++)
        if (isfinite(values[i]) && values[i] != 0 && seen++ % stride == 0)
            taken.sorted[taken.count++] = values[i];
    qsort(taken.sorted, (size_t)taken.count, sizeof(double), compare_values);
    return taken;
}

static double quantile(const sample *of, double share) {
    return of->sorted[lround(share * (double)(of->count - 1))];
}

/* Whole spans can overflow. */
static double half_span(value_range range) {
    return range.high / 2 - range.low / 2;
}

static bool holds_whole_numbers(const sample *taken) {
    for (int64_t i = 0; i < taken->count; i++)
        if (taken->sorted[i] != floor(taken->sorted[i]))
            return false;
    return true;
}

/* Whether the values pile up at the median, as in a mask, a beam or a probability map. Then the
 * rare values are the subject, and narrower limits would bring out nothing else. An eighth of a
 * normal distribution, next to its median, spans about a quarter of the interquartile range. */
static bool has_flat_background(const sample *taken, double interquartile) {
    const double median = quantile(taken, 0.5);
    return fmin(median - quantile(taken, 0.375), quantile(taken, 0.625) - median) <=
           interquartile / 12;
}

/* Whether the bulk is only the ripples that a transform leaves around a peak. Unlike a mark for
 * bad pixels, a peak has many values. */
static bool has_peak_over_ripples(const sample *taken, double interquartile) {
    const double flank = quantile(taken, 0.998);
    return flank - quantile(taken, 0.5) > 1e4 * interquartile && flank < quantile(taken, 0.999);
}

/* Smoothing leaves a mask's 0 and 1 with ripples, which are not its subject. */
static bool spans_a_mask(value_range full) {
    return fabs(full.low) < 0.05 && fabs(full.high - 1) < 0.05;
}

/* `bulk` if that stretches the contrast by more than `least_gain`, and otherwise `full`. */
static value_range narrow_to(value_range bulk, value_range full, double least_gain) {
    bulk = (value_range){fmax(bulk.low, full.low), fmin(bulk.high, full.high)};
    const double half = half_span(bulk);
    if (half <= 0 || half_span(full) <= least_gain * half)
        return full;
    /* Outliers at one end are no reason to cut a short tail at the other. */
    return (value_range){bulk.low - full.low <= half / 2 ? full.low : bulk.low,
                         full.high - bulk.high <= half / 2 ? full.high : bulk.high};
}

static value_range without_outliers(const sample *taken, value_range full) {
    const value_range quartiles = {quantile(taken, 0.25), quantile(taken, 0.75)};
    const double interquartile = quartiles.high - quartiles.low;
    if (!has_flat_background(taken, interquartile)) {
        if (spans_a_mask(full) || has_peak_over_ripples(taken, interquartile))
            return full;
        /* 3.4 standard deviations of a normal distribution, whose extremes are never 3 times it. */
        const double reach = 2 * interquartile;
        return narrow_to((value_range){quartiles.low - reach, quartiles.high + reach}, full, 3);
    }
    if (!holds_whole_numbers(taken))
        return full;
    /* Small counts pile up because they are whole, and can still have hot pixels. */
    value_range counts = {quantile(taken, 0.05), quantile(taken, 0.95)};
    if (taken->map_has_zeros)
        counts = (value_range){fmin(counts.low, 0), fmax(counts.high, 0)};
    return narrow_to(counts, full, 10);
}

value_range robust_range(const double *values, int64_t count, value_range full) {
    const sample taken = sample_nonzero(values, count);
    const value_range range = taken.count < FEWEST_SAMPLED ? full : without_outliers(&taken, full);
    free(taken.sorted);
    return range;
}

/* Searching and sampling by brute force, where squared distances leave the precision's range. The
 * trees rank by the plain ones, so their results are looked over, and the rare wrong one is redone.
 */
#include "rescaled.h"

#if REAL_BITS == 32
static const real MAGNIFIER = 0x1p100F, REDUCER = 0x1p-66F;
#else
static const real MAGNIFIER = 0x1p600, REDUCER = 0x1p-514;
#endif

typedef enum range { NOT_FINITE, CLOSE, ORDINARY, FAR } range;

typedef struct separation {
    range range;
    real squared; /* in the range's own scale */
} separation;

static separation separation_of(point a, point b) {
    const real plain = squared_distance(&a, b.at[0], b.at[1], b.at[2]);
    if (plain >= REAL_MIN && isfinite(plain))
        return (separation){ORDINARY, plain};
    if (!is_finite(&a) || !is_finite(&b))
        return (separation){NOT_FINITE, 0};
    const bool close = isfinite(plain);
    for (int axis = 0; axis < AXES; axis++)
        a.at[axis] = close ? (a.at[axis] - b.at[axis]) * MAGNIFIER
                           : a.at[axis] * REDUCER - b.at[axis] * REDUCER;
    return (separation){close ? CLOSE : FAR, squared_distance(&a, 0, 0, 0)};
}

static bool is_below(separation a, separation b) {
    return a.range != b.range ? a.range < b.range : a.squared < b.squared;
}

static real distance_of(separation apart) {
    return real_root(apart.squared) / (apart.range == CLOSE ? MAGNIFIER
                                       : apart.range == FAR ? REDUCER
                                                            : 1);
}

static separation separation_at(const spi_search *job, const point *query, int64_t at) {
    return separation_of(
        *query, point_of_row(&job->clouds, (int32_t)integer_at(job->index, job->index_dtype, at)));
}

static bool search_is_wrong(const spi_search *job, int64_t cloud, const point *query) {
    const int64_t first = query->row * job->k;
    const real *distance = job->distance;
    for (int64_t at = first; at < first + job->k && distance[at] <= real_root(REAL_MIN); at++)
        if (separation_at(job, query, at).squared > 0)
            return true;
    const int64_t *offsets = job->clouds.offsets;
    const int64_t others = offsets[cloud + 1] - offsets[cloud] - !job->include_self;
    const int64_t expected = others < job->k ? others : job->k;
    return job->squared_limit == REAL_MAX && expected > 0 && isinf(distance[first + expected - 1]);
}

void TYPED(mend_search)(const spi_search *job, int64_t cloud, const point *query) {
    if (!search_is_wrong(job, cloud, query))
        return;
    const int64_t first = query->row * job->k;
    const int64_t full = first + job->k;
    int64_t end = first;
    for (int64_t row = job->clouds.offsets[cloud]; row < job->clouds.offsets[cloud + 1]; row++) {
        const separation apart = separation_of(*query, point_of_row(&job->clouds, row));
        if (apart.range == NOT_FINITE || (!job->include_self && row == query->row) ||
            (end == full && !is_below(apart, separation_at(job, query, end - 1))) ||
            (isfinite(job->max_distance) && !(distance_of(apart) < job->max_distance)))
            continue;
        end += end < full;
        int64_t at = end - 1;
        for (; at > first && is_below(apart, separation_at(job, query, at - 1)); at--)
            store_integer(job->index, job->index_dtype, at,
                          (int32_t)integer_at(job->index, job->index_dtype, at - 1));
        store_integer(job->index, job->index_dtype, at, (int32_t)row);
    }
    real *distance = job->distance;
    for (int64_t at = first; at < full; at++) {
        distance[at] = at < end ? distance_of(separation_at(job, query, at)) : INFINITY;
        if (at >= end)
            store_integer(job->index, job->index_dtype, at, NO_ROW);
    }
}

static point sample_at(const spi_sampling *job, int64_t at) {
    return point_of_row(&job->clouds, (int32_t)integer_at(job->index, job->index_dtype, at));
}

/* Only among such numbers can a difference be too small to square, and yet not be 0. */
static bool has_tiny_coordinate(const spi_clouds *clouds, int64_t cloud) {
    const real *numbers = clouds->points;
    const real tiny = 2 * real_root(REAL_MIN) / REAL_EPSILON;
    for (int64_t i = clouds->offsets[cloud] * clouds->dims;
         i < clouds->offsets[cloud + 1] * clouds->dims; i++)
        if (numbers[i] != 0 && numbers[i] < tiny && numbers[i] > -tiny)
            return true;
    return false;
}

/* Gaps only shrink, so the first finite samples show an overflow, and the last an underflow. */
static bool sampling_is_wrong(const spi_sampling *job, int64_t cloud) {
    const int64_t first = job->sample_offsets[cloud];
    const int64_t last = job->sample_offsets[cloud + 1] - 1;
    for (int64_t at = first; at < last && at < first + 2; at++)
        if (separation_of(sample_at(job, at), sample_at(job, at + 1)).range == FAR)
            return true;
    for (int64_t at = first; at < last; at++)
        if (separation_of(sample_at(job, at), sample_at(job, last)).range < ORDINARY)
            return has_tiny_coordinate(&job->clouds, cloud);
    return false;
}

void TYPED(mend_sampling)(const spi_sampling *job, int64_t cloud, void *scratch) {
    if (!sampling_is_wrong(job, cloud))
        return;
    enum { NO_SAMPLE = -1, TAKEN = -2 };
    const spi_clouds *clouds = &job->clouds;
    const int64_t first = clouds->offsets[cloud];
    const int64_t rows = clouds->offsets[cloud + 1] - first;
    real *room = scratch; /* each holds the row of a point's nearest sample */
    for (int64_t i = 0; i < rows; i++)
        memcpy(&room[i], &(int32_t){NO_SAMPLE}, sizeof(int32_t));
    for (int64_t at = job->sample_offsets[cloud]; at + 1 < job->sample_offsets[cloud + 1]; at++) {
        const point sample = sample_at(job, at);
        memcpy(&room[sample.row - first], &(int32_t){TAKEN}, sizeof(int32_t));
        separation widest = {NOT_FINITE, -1};
        for (int64_t i = 0; i < rows; i++) {
            int32_t nearest = 0;
            memcpy(&nearest, &room[i], sizeof nearest);
            if (nearest == TAKEN)
                continue;
            const point own = point_of_row(clouds, first + i);
            separation gap = nearest != NO_SAMPLE
                                 ? separation_of(own, point_of_row(clouds, nearest))
                             : is_finite(&own) ? (separation){FAR, INFINITY}
                                               : (separation){NOT_FINITE, 0};
            const separation apart = separation_of(own, sample);
            if (apart.range != NOT_FINITE && is_below(apart, gap)) {
                gap = apart;
                memcpy(&room[i], &sample.row, sizeof sample.row);
            }
            if (is_below(widest, gap)) {
                widest = gap;
                store_integer(job->index, job->index_dtype, at + 1, own.row);
            }
        }
    }
}

/* The methods sample by plain squared distances, so their results are looked over, and the rare
 * wrong one is redone by brute force. */
#include "resample.h"

#include "integers.h"
#include "separation.h"

static int32_t sample_at(const spi_sampling *job, int64_t at) {
    return (int32_t)integer_at(job->index, job->index_dtype, at);
}

static separation between(const spi_clouds *clouds, int64_t a, int64_t b) {
    return TYPED(separation_of)(row_at(clouds, a), row_at(clouds, b), clouds->dims);
}

static bool is_finite(const spi_clouds *clouds, int64_t row) {
    return row_is_finite(row_at(clouds, row), clouds->dims);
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
        if (between(&job->clouds, sample_at(job, at), sample_at(job, at + 1)).range == FAR)
            return true;
    for (int64_t at = first; at < last; at++)
        if (between(&job->clouds, sample_at(job, at), sample_at(job, last)).range < ORDINARY)
            return has_tiny_coordinate(&job->clouds, cloud);
    return false;
}

static void sample_by_brute_force(const spi_sampling *job, int64_t cloud, void *scratch) {
    enum { NO_SAMPLE = -1, TAKEN = -2 };
    const spi_clouds *clouds = &job->clouds;
    const int64_t first = clouds->offsets[cloud];
    const int64_t rows = clouds->offsets[cloud + 1] - first;
    real *room = scratch; /* each holds the row of a point's nearest sample */
    for (int64_t i = 0; i < rows; i++)
        memcpy(&room[i], &(int32_t){NO_SAMPLE}, sizeof(int32_t));
    for (int64_t at = job->sample_offsets[cloud]; at + 1 < job->sample_offsets[cloud + 1]; at++) {
        const int32_t sample = sample_at(job, at);
        memcpy(&room[sample - first], &(int32_t){TAKEN}, sizeof(int32_t));
        separation widest = {NOT_FINITE, -1};
        for (int64_t i = 0; i < rows; i++) {
            int32_t nearest = 0;
            memcpy(&nearest, &room[i], sizeof nearest);
            if (nearest == TAKEN)
                continue;
            const int64_t own = first + i;
            separation gap = nearest != NO_SAMPLE     ? between(clouds, own, nearest)
                             : is_finite(clouds, own) ? (separation){FAR, INFINITY}
                                                      : (separation){NOT_FINITE, 0};
            const separation apart = between(clouds, own, sample);
            if (apart.range != NOT_FINITE && is_below(apart, gap)) {
                gap = apart;
                memcpy(&room[i], &sample, sizeof sample);
            }
            if (is_below(widest, gap)) {
                widest = gap;
                store_integer(job->index, job->index_dtype, at + 1, own);
            }
        }
    }
}

void TYPED(finish_sampling)(const spi_sampling *job, int64_t cloud, int64_t at, void *scratch) {
    for (int64_t row = job->clouds.offsets[cloud]; at < job->sample_offsets[cloud + 1]; row++)
        if (!is_finite(&job->clouds, row) && row != job->starts[cloud])
            store_integer(job->index, job->index_dtype, at++, row);
    if (sampling_is_wrong(job, cloud))
        sample_by_brute_force(job, cloud, scratch);
}

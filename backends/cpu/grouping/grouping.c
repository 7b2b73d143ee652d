/* An edge is one element of the index. */
#include "element.h"
#include "ranges.h"
#include "spi_grouping.h"

/* The loops of one dtype, over queries. The shared argument is the job. */
typedef struct grouping_kernels {
    range_task *group;
    range_task *subtract;
    range_task *aggregate;
    range_task *value_gradient;
    range_task *weight_gradient;
    range_task *interpolation_weights;
} grouping_kernels;

extern const grouping_kernels grouping_float16, grouping_bfloat16, grouping_float32,
    grouping_float64;

enum { EDGES_AHEAD = 8 };

/* Null for a missing neighbour. Rows lie anywhere, so it also asks for a later edge's. */
PART const stored *neighbour(const spi_neighbours *of, int64_t edge) {
    const stored *features = of->features;
    const int64_t later = smaller(edge + EDGES_AHEAD, of->queries * of->k - 1);
    const int64_t later_row = integer_at(of->index, of->index_dtype, later);
    if (later_row >= 0)
        prefetch(features + later_row * of->channels, of->channels * (int64_t)sizeof(stored));
    const int64_t row = integer_at(of->index, of->index_dtype, edge);
    return row < 0 ? NULL : features + row * of->channels;
}

PART void clear(stored *row, int64_t count) {
    memset(row, 0, (size_t)count * sizeof *row);
}

PART working difference(const spi_gathering *job, int64_t point, int64_t query) {
    if (job->precision == GEODET_FLOAT32)
        return ((const float *)job->points)[point] - ((const float *)job->queries)[query];
    return (working)(((const double *)job->points)[point] - ((const double *)job->queries)[query]);
}

KERNEL void group(const void *shared, int64_t from, int64_t to) {
    const spi_gathering job = *(const spi_gathering *)shared;
    const int64_t channels = job.of.channels;
    for (int64_t query = from; query < to; query++) {
        for (int64_t edge = query * job.of.k; edge < (query + 1) * job.of.k; edge++) {
            stored *out = (stored *)job.output + edge * (job.dims + channels);
            const int64_t row = integer_at(job.of.index, job.of.index_dtype, edge);
            if (row < 0) {
                clear(out, job.dims + channels);
                continue;
            }
            for (int64_t axis = 0; axis < job.dims; axis++)
                out[axis] = store(difference(&job, row * job.dims + axis, query * job.dims + axis));
            const stored *features = channels > 0 ? neighbour(&job.of, edge) : NULL;
            if (features)
                memcpy(out + job.dims, features, (size_t)channels * sizeof *out);
        }
    }
}

KERNEL void subtract(const void *shared, int64_t from, int64_t to) {
    const spi_gathering job = *(const spi_gathering *)shared;
    const int64_t channels = job.of.channels;
    for (int64_t query = from; query < to; query++) {
        const stored *restrict centre = (const stored *)job.centres + query * channels;
        for (int64_t edge = query * job.of.k; edge < (query + 1) * job.of.k; edge++) {
            stored *restrict out = (stored *)job.output + edge * channels;
            const stored *restrict features = neighbour(&job.of, edge);
            if (!features)
                clear(out, channels);
            for (int64_t c = 0; features && c < channels; c++)
                out[c] = store(load(centre[c]) - load(features[c]));
        }
    }
}

/* Whether the weights are `stored` numbers, and not wider. */
PART bool weights_are_stored(const spi_aggregation *job) {
    return sizeof(stored) == sizeof(working) || job->weight_dtype == job->of.dtype;
}

/* An edge's weights for `count` channels from `first`, which repeat with the width. */
PART void spread_weights(const spi_aggregation *job, int64_t edge, int64_t first, int64_t count,
                         working *restrict weights) {
    const int64_t width = job->width;
    for (int64_t c = 0, v = first ? first % width : 0; c < count; v = 0) {
        const int64_t length = smaller(width - v, count - c);
        const int64_t at = edge * width + v;
        for (int64_t i = 0; i < length; i++)
            weights[c + i] = weights_are_stored(job) ? load(((const stored *)job->weights)[at + i])
                                                     : ((const working *)job->weights)[at + i];
        c += length;
        if (width == 1)
            for (; c < count; c++)
                weights[c] = weights[0];
    }
}

PART working value_at(const stored *features, const stored *positions, int64_t c) {
    return positions ? load(features[c]) + load(positions[c]) : load(features[c]);
}

PART const stored *positions_of(const spi_aggregation *job, int64_t edge) {
    return job->positions ? (const stored *)job->positions + edge * job->of.channels : NULL;
}

KERNEL void aggregate(const void *shared, int64_t from, int64_t to) {
    const spi_aggregation job = *(const spi_aggregation *)shared;
    working sums[STRIP];
    working weights[STRIP] = {0};
    for (int64_t query = from; query < to; query++) {
        for (int64_t first = 0; first < job.of.channels; first += STRIP) {
            const int64_t count = smaller(STRIP, job.of.channels - first);
            memset(sums, 0, (size_t)count * sizeof *sums);
            for (int64_t edge = query * job.of.k; edge < (query + 1) * job.of.k; edge++) {
                const stored *features = neighbour(&job.of, edge);
                if (!features)
                    continue;
                const stored *positions = positions_of(&job, edge);
                spread_weights(&job, edge, first, count, weights);
                for (int64_t c = 0; c < count; c++)
                    sums[c] += value_at(features, positions, first + c) * weights[c];
            }
            stored *out = (stored *)job.output + query * job.of.channels + first;
            for (int64_t c = 0; c < count; c++)
                out[c] = store(sums[c]);
        }
    }
}

KERNEL void value_gradient(const void *shared, int64_t from, int64_t to) {
    const spi_aggregation job = *(const spi_aggregation *)shared;
    const int64_t channels = job.of.channels;
    working weights[STRIP] = {0};
    for (int64_t query = from; query < to; query++) {
        const stored *restrict gradient = (const stored *)job.result_gradient + query * channels;
        for (int64_t edge = query * job.of.k; edge < (query + 1) * job.of.k; edge++) {
            stored *restrict out = (stored *)job.output + edge * channels;
            if (integer_at(job.of.index, job.of.index_dtype, edge) < 0) {
                clear(out, channels);
                continue;
            }
            for (int64_t first = 0; first < channels; first += STRIP) {
                const int64_t count = smaller(STRIP, channels - first);
                spread_weights(&job, edge, first, count, weights);
                for (int64_t c = 0; c < count; c++)
                    out[first + c] = store(load(gradient[first + c]) * weights[c]);
            }
        }
    }
}

/* The gradients of `count` of an edge's weights, from `first`. */
PART void weight_strip(const spi_aggregation *job, int64_t query, int64_t edge, int64_t first,
                       int64_t count) {
    const int64_t channels = job->of.channels;
    working sums[STRIP];
    for (int64_t v = 0; v < count; v++)
        sums[v] = 0;
    const stored *features = channels > 0 ? neighbour(&job->of, edge) : NULL;
    for (int64_t c = first; features && c < channels; c += job->width) {
        const stored *gradient = (const stored *)job->result_gradient + query * channels;
        const stored *positions = positions_of(job, edge);
        for (int64_t v = 0; v < count; v++)
            sums[v] += load(gradient[c + v]) * value_at(features, positions, c + v);
    }
    const int64_t at = edge * job->width + first;
    for (int64_t v = 0; v < count; v++) {
        if (weights_are_stored(job))
            ((stored *)job->output)[at + v] = store(sums[v]);
        else
            ((working *)job->output)[at + v] = is_nan(sums[v]) ? (working)NAN : sums[v];
    }
}

KERNEL void weight_gradient(const void *shared, int64_t from, int64_t to) {
    const spi_aggregation job = *(const spi_aggregation *)shared;
    for (int64_t query = from; query < to; query++) {
        for (int64_t edge = query * job.of.k; edge < (query + 1) * job.of.k; edge++) {
            if (job.width == 1)
                weight_strip(&job, query, edge, 0, 1);
            for (int64_t first = 0; job.width > 1 && first < job.width; first += STRIP)
                weight_strip(&job, query, edge, first, smaller(STRIP, job.width - first));
        }
    }
}

#ifdef ELEMENT_IS_SHORT
#define interpolation_weights NULL
#else
static void interpolation_weights(const void *shared, int64_t from, int64_t to) {
    const spi_weighting *job = shared;
    for (int64_t query = from; query < to; query++) {
        const stored *distance = (const stored *)job->distance + query * job->k;
        stored *weights = (stored *)job->weights + query * job->k;
        working sum = 0;
        for (int64_t j = 0; j < job->k; j++) {
            weights[j] = 1 / (distance[j] + (working)1e-8);
            sum += weights[j];
        }
        for (int64_t j = 0; j < job->k; j++)
            weights[j] = sum == 0 ? 0 : store(weights[j] / sum);
    }
}
#endif

const grouping_kernels FOR_ELEMENT(grouping) = {
    group, subtract, aggregate, value_gradient, weight_gradient, interpolation_weights};

#if DEFINES_SLOTS
static const grouping_kernels *const kernels[] = {[GEODET_FLOAT16] = &grouping_float16,
                                                  [GEODET_BFLOAT16] = &grouping_bfloat16,
                                                  [GEODET_FLOAT32] = &grouping_float32,
                                                  [GEODET_FLOAT64] = &grouping_float64};

static geodet_status each_query(range_task *task, const void *job, const spi_neighbours *of,
                                const spi_call *call) {
    ranges_run(task, job, of->queries, (of->k + 1) * (of->channels + 1), call);
    return GEODET_OK;
}

geodet_status grouping_group(const spi_gathering *job, const spi_call *call) {
    return each_query(kernels[job->of.dtype]->group, job, &job->of, call);
}

geodet_status grouping_subtract(const spi_gathering *job, const spi_call *call) {
    return each_query(kernels[job->of.dtype]->subtract, job, &job->of, call);
}

geodet_status grouping_aggregate(const spi_aggregation *job, const spi_call *call) {
    return each_query(kernels[job->of.dtype]->aggregate, job, &job->of, call);
}

geodet_status grouping_value_gradient(const spi_aggregation *job, const spi_call *call) {
    return each_query(kernels[job->of.dtype]->value_gradient, job, &job->of, call);
}

geodet_status grouping_weight_gradient(const spi_aggregation *job, const spi_call *call) {
    return each_query(kernels[job->of.dtype]->weight_gradient, job, &job->of, call);
}

geodet_status grouping_interpolation_weights(const spi_weighting *job, const spi_call *call) {
    ranges_run(kernels[job->precision]->interpolation_weights, job, job->queries, job->k, call);
    return GEODET_OK;
}
#endif

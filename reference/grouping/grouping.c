/* An edge is one element of the index: neighbour j of query i is edge i * k + j. */
#include "spi_grouping.h"

#include "elements.h"

static int64_t row_of(const spi_neighbours *of, int64_t edge) {
    return element_integer(of->index, of->index_dtype, edge);
}

static double feature(const spi_neighbours *of, int64_t edge, int64_t channel) {
    return element_real(of->features, of->dtype, row_of(of, edge) * of->channels + channel);
}

static double relative_coordinate(const spi_gathering *job, int64_t edge, int64_t axis) {
    const int64_t row = row_of(&job->of, edge);
    const int64_t query = edge / job->of.k;
    const double difference = element_real(job->points, job->precision, row * job->dims + axis) -
                              element_real(job->queries, job->precision, query * job->dims + axis);
    return working(job->of.dtype, working(job->precision, difference));
}

geodet_status grouping_group(const spi_gathering *job, const spi_call *call) {
    (void)call;
    const spi_neighbours *of = &job->of;
    int64_t at = 0;
    for (int64_t edge = 0; edge < of->queries * of->k; edge++) {
        const int64_t row = row_of(of, edge);
        for (int64_t axis = 0; axis < job->dims; axis++)
            element_set_real(job->output, of->dtype, at++,
                             row < 0 ? 0 : relative_coordinate(job, edge, axis));
        for (int64_t c = 0; c < of->channels; c++)
            element_copy(job->output, at++, row < 0 ? NULL : of->features, row * of->channels + c,
                         of->dtype);
    }
    return GEODET_OK;
}

geodet_status grouping_subtract(const spi_gathering *job, const spi_call *call) {
    (void)call;
    const spi_neighbours *of = &job->of;
    for (int64_t edge = 0; edge < of->queries * of->k; edge++) {
        for (int64_t c = 0; c < of->channels; c++) {
            const double centre =
                element_real(job->centres, of->dtype, edge / of->k * of->channels + c);
            const double difference = row_of(of, edge) < 0 ? 0 : centre - feature(of, edge, c);
            element_set_real(job->output, of->dtype, edge * of->channels + c,
                             working(of->dtype, difference));
        }
    }
    return GEODET_OK;
}

static double value(const spi_aggregation *job, int64_t edge, int64_t c) {
    const spi_neighbours *of = &job->of;
    if (!job->positions)
        return feature(of, edge, c);
    const double position = element_real(job->positions, of->dtype, edge * of->channels + c);
    return working(of->dtype, feature(of, edge, c) + position);
}

static double weight(const spi_aggregation *job, int64_t edge, int64_t c) {
    return element_real(job->weights, job->weight_dtype, edge * job->width + c % job->width);
}

static double gradient(const spi_aggregation *job, int64_t edge, int64_t c) {
    const spi_neighbours *of = &job->of;
    return element_real(job->result_gradient, of->dtype, edge / of->k * of->channels + c);
}

static double add_product(geodet_dtype dtype, double sum, double a, double b) {
    return working(dtype, sum + working(dtype, a * b));
}

geodet_status grouping_aggregate(const spi_aggregation *job, const spi_call *call) {
    (void)call;
    const spi_neighbours *of = &job->of;
    for (int64_t i = 0; i < of->queries; i++) {
        for (int64_t c = 0; c < of->channels; c++) {
            double sum = 0;
            for (int64_t edge = i * of->k; edge < (i + 1) * of->k; edge++)
                if (row_of(of, edge) >= 0)
                    sum = add_product(of->dtype, sum, value(job, edge, c), weight(job, edge, c));
            element_set_real(job->output, of->dtype, i * of->channels + c, sum);
        }
    }
    return GEODET_OK;
}

geodet_status grouping_value_gradient(const spi_aggregation *job, const spi_call *call) {
    (void)call;
    const spi_neighbours *of = &job->of;
    for (int64_t edge = 0; edge < of->queries * of->k; edge++) {
        for (int64_t c = 0; c < of->channels; c++) {
            const double product =
                row_of(of, edge) < 0 ? 0 : gradient(job, edge, c) * weight(job, edge, c);
            element_set_real(job->output, of->dtype, edge * of->channels + c,
                             working(of->dtype, product));
        }
    }
    return GEODET_OK;
}

geodet_status grouping_weight_gradient(const spi_aggregation *job, const spi_call *call) {
    (void)call;
    const spi_neighbours *of = &job->of;
    for (int64_t edge = 0; edge < of->queries * of->k; edge++) {
        for (int64_t v = 0; v < job->width; v++) {
            double sum = 0;
            for (int64_t c = v; c < of->channels && row_of(of, edge) >= 0; c += job->width)
                sum = add_product(of->dtype, sum, gradient(job, edge, c), value(job, edge, c));
            element_set_real(job->output, job->weight_dtype, edge * job->width + v, sum);
        }
    }
    return GEODET_OK;
}

static double closeness(const spi_weighting *job, int64_t edge) {
    const geodet_dtype precision = job->precision;
    const double distance = element_real(job->distance, precision, edge);
    return working(precision, 1 / working(precision, distance + working(precision, 1e-8)));
}

geodet_status grouping_interpolation_weights(const spi_weighting *job, const spi_call *call) {
    (void)call;
    for (int64_t first = 0; first < job->queries * job->k; first += job->k) {
        double sum = 0;
        for (int64_t edge = first; edge < first + job->k; edge++)
            sum = working(job->precision, sum + closeness(job, edge));
        for (int64_t edge = first; edge < first + job->k; edge++)
            element_set_real(job->weights, job->precision, edge,
                             sum == 0 ? 0 : closeness(job, edge) / sum);
    }
    return GEODET_OK;
}

#include "points.h"

#include "elements.h"
#include "real.h"

#include <float.h>

/* The sum over the axes of ((p * before - q * before) * after)^2. */
static inline double sum_of_squares(const spi_clouds *a, int64_t a_row, const spi_clouds *b,
                                    int64_t b_row, double before, double after) {
    const geodet_dtype precision = a->precision;
    double sum = 0;
    for (int axis = 0; axis < a->dims; axis++) {
        const double p = load_real(a->points, precision, a_row * a->dims + axis);
        const double q = load_real(b->points, precision, b_row * a->dims + axis);
        const double difference = working(precision, p * before) - working(precision, q * before);
        const double scaled = working(precision, difference) * after;
        sum = working(precision, sum + working(precision, scaled * scaled));
    }
    return sum;
}

bool point_is_finite(const spi_clouds *clouds, int64_t row) {
    for (int axis = 0; axis < clouds->dims; axis++)
        if (!isfinite(load_real(clouds->points, clouds->precision, row * clouds->dims + axis)))
            return false;
    return true;
}

separation points_separation(const spi_clouds *a, int64_t a_row, const spi_clouds *b,
                             int64_t b_row) {
    const bool narrow = a->precision == GEODET_FLOAT32;
    const double plain = sum_of_squares(a, a_row, b, b_row, 1, 1);
    if (plain < (narrow ? FLT_MIN : DBL_MIN)) {
        const int exponent = narrow ? -100 : -600;
        return (separation){exponent, sum_of_squares(a, a_row, b, b_row, 1, ldexp(1, -exponent))};
    }
    if (isinf(plain)) {
        const int exponent = narrow ? 66 : 514;
        const double reduced = sum_of_squares(a, a_row, b, b_row, ldexp(1, -exponent), 1);
        const bool finite = point_is_finite(a, a_row) && point_is_finite(b, b_row);
        return (separation){exponent, finite ? reduced : NAN};
    }
    return (separation){0, plain};
}

int64_t points_structure_bytes(const spi_clouds *clouds) {
    (void)clouds;
    return 0;
}

/* Sampling keeps one separation for each point. */
int64_t points_workspace_bytes(const spi_clouds *clouds, int64_t query_rows) {
    (void)query_rows;
    return clouds->rows * (int64_t)sizeof(separation);
}

geodet_status points_build(const spi_clouds *clouds, void *structure, const spi_call *call) {
    (void)clouds;
    (void)structure;
    (void)call;
    return GEODET_OK;
}

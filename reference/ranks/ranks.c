#include "spi_ranks.h"

#include "tiles.h"

#include <string.h>

static double join_reals(double a, double b, geodet_dtype dtype, geodet_reduction reduction) {
    if (spi_is_sum(reduction))
        return dtype == GEODET_FLOAT64 ? a + b : (float)a + (float)b;
    if (isnan(a) || isnan(b))
        return NAN;
    const bool a_is_below = a < b || (a == b && signbit(a));
    return a_is_below == (reduction == GEODET_REDUCTION_MIN) ? a : b;
}

static double finish_real(double value, geodet_dtype dtype, geodet_reduction reduction,
                          int64_t ranks) {
    if (reduction != GEODET_REDUCTION_MEAN)
        return value;
    return dtype == GEODET_FLOAT64 ? value / (double)ranks : (float)value / (float)ranks;
}

static __int128_t join_integers(__int128_t a, __int128_t b, geodet_reduction reduction) {
    if (spi_is_sum(reduction))
        return a + b;
    return (a < b) == (reduction == GEODET_REDUCTION_MIN) ? a : b;
}

static int64_t finish_integer(__int128_t value, geodet_reduction reduction, int64_t ranks) {
    return (int64_t)(reduction == GEODET_REDUCTION_MEAN ? value / ranks : value);
}

static void combine_element(const spi_tile_combination *job, position at) {
    const geodet_dtype dtype = job->dtype;
    const geodet_reduction how = job->reduction;
    if (spi_is_integer(dtype)) {
        __int128_t value = read_integer(&job->inputs[0], dtype, at);
        for (int64_t rank = 1; rank < job->count; rank++)
            value = join_integers(value, read_integer(&job->inputs[rank], dtype, at), how);
        write_integer(&job->output, dtype, at, finish_integer(value, how, job->count));
        return;
    }
    double value = read_real(&job->inputs[0], dtype, at);
    for (int64_t rank = 1; rank < job->count; rank++)
        value = join_reals(value, read_real(&job->inputs[rank], dtype, at), dtype, how);
    write_real(&job->output, dtype, at, finish_real(value, dtype, how, job->count));
}

geodet_status ranks_combine(const spi_tile_combination *job, const spi_call *call) {
    (void)call;
    for (int64_t row = 0; row < job->output.rows; row++)
        for (int64_t column = 0; column < job->output.columns; column++)
            combine_element(job, (position){row, column});
    return GEODET_OK;
}

geodet_status ranks_copy(const spi_tile_move *job, const spi_call *call) {
    (void)call;
    const int64_t size = spi_element_bytes(job->dtype);
    for (int64_t row = 0; row < job->to.rows; row++)
        memcpy((char *)job->to.data + row * job->to.row_stride * size,
               (const char *)job->from.data + row * job->from.row_stride * size,
               (size_t)(job->to.columns * size));
    return GEODET_OK;
}

static int64_t largest_integer(geodet_dtype wire) {
    return wire == GEODET_INT64 ? INT64_MAX : INT32_MAX;
}

typedef union pun {
    double f64;
    float f32;
    int64_t i64;
    int32_t i32;
} pun;

static int64_t order_of(double value, geodet_dtype wire, geodet_reduction reduction) {
    const int64_t largest = largest_integer(wire);
    if (isnan(value))
        return reduction == GEODET_REDUCTION_MAX ? largest : -largest - 1;
    const int64_t size = wire == GEODET_INT64 ? (pun){.f64 = fabs(value)}.i64
                                              : (pun){.f32 = fabsf((float)value)}.i32;
    return signbit(value) ? -1 - size : size;
}

static double value_of(int64_t order, geodet_dtype wire) {
    const int64_t bits = order < 0 ? -1 - order : order;
    const double size =
        wire == GEODET_INT64 ? (pun){.i64 = bits}.f64 : (pun){.i32 = (int32_t)bits}.f32;
    return order < 0 ? -size : size;
}

static void encode_element(const spi_tile_move *job, geodet_dtype wire, position at) {
    if (spi_is_integer(job->dtype))
        write_integer(&job->to, wire, at, read_integer(&job->from, job->dtype, at));
    else if (spi_is_integer(wire))
        write_integer(&job->to, wire, at,
                      order_of(read_real(&job->from, job->dtype, at), wire, job->reduction));
    else
        write_real(&job->to, wire, at, read_real(&job->from, job->dtype, at));
}

static void decode_element(const spi_tile_move *job, geodet_dtype wire, position at) {
    const geodet_dtype dtype = job->dtype;
    if (spi_is_integer(dtype))
        write_integer(
            &job->to, dtype, at,
            finish_integer(read_integer(&job->from, wire, at), job->reduction, job->ranks));
    else if (spi_is_integer(wire))
        write_real(&job->to, dtype, at, value_of(read_integer(&job->from, wire, at), wire));
    else
        write_real(&job->to, dtype, at,
                   finish_real(read_real(&job->from, wire, at), dtype, job->reduction, job->ranks));
}

static geodet_status recode(const spi_tile_move *job,
                            void (*element)(const spi_tile_move *, geodet_dtype, position)) {
    const geodet_dtype wire = spi_wire_dtype(job->dtype, job->reduction);
    for (int64_t row = 0; row < job->to.rows; row++)
        for (int64_t column = 0; column < job->to.columns; column++)
            element(job, wire, (position){row, column});
    return GEODET_OK;
}

geodet_status ranks_encode(const spi_tile_move *job, const spi_call *call) {
    (void)call;
    return recode(job, encode_element);
}

geodet_status ranks_decode(const spi_tile_move *job, const spi_call *call) {
    (void)call;
    return recode(job, decode_element);
}

/* Every reduction works on what the fast mode puts on the wire: for a sum the number itself, and
 * for a min or max an integer of the same order. */
#include "element.h"
#include "ranges.h"
#include "spi_ranks.h"

enum { PIECE_COLUMNS = 1024 };

static inline int64_t pieces_of_a_row(const spi_tile *tile) {
    return (tile->columns + PIECE_COLUMNS - 1) / PIECE_COLUMNS;
}

/* The loops of one dtype, over the pieces of a tile's rows. The shared argument is the job. */
typedef struct ranks_kernels {
    range_task *combine;
    range_task *copy;
    range_task *encode;
    range_task *decode;
} ranks_kernels;

extern const ranks_kernels ranks_float16, ranks_bfloat16, ranks_float32, ranks_float64, ranks_int32,
    ranks_int64;

#if defined(ELEMENT_float64) || defined(ELEMENT_int64)
typedef int64_t ordinal;
#define LAST_ORDINAL INT64_MAX
#else
typedef int32_t ordinal;
#define LAST_ORDINAL INT32_MAX
#endif

typedef union carried {
    working number;
    ordinal order;
} carried;

/* Between a number's bits and its order, either way. */
PART ordinal turn(ordinal bits) {
#ifdef ELEMENT_IS_INTEGER
    return bits;
#else
    return bits < 0 ? bits ^ LAST_ORDINAL : bits;
#endif
}

PART ordinal carry(stored given, geodet_reduction reduction) {
    const carried wire = {load(given)};
    if (spi_is_sum(reduction))
        return wire.order;
    const ordinal winner = reduction == GEODET_REDUCTION_MAX ? LAST_ORDINAL : -LAST_ORDINAL - 1;
    return is_nan(wire.number) ? winner : turn(wire.order);
}

PART ordinal join(ordinal a, ordinal b, geodet_reduction reduction) {
    if (!spi_is_sum(reduction))
        return (reduction == GEODET_REDUCTION_MAX ? b > a : b < a) ? b : a;
#ifdef ELEMENT_IS_INTEGER
    return (ordinal)((uint64_t)a + (uint64_t)b);
#else
    return (carried){(carried){.order = a}.number + (carried){.order = b}.number}.order;
#endif
}

PART stored deliver(ordinal total, geodet_reduction reduction, int64_t ranks) {
    const carried wire = {.order = spi_is_sum(reduction) ? total : turn(total)};
    return store(reduction == GEODET_REDUCTION_MEAN ? wire.number / (working)ranks : wire.number);
}

typedef struct piece {
    int64_t row;
    int64_t column;
    int64_t length;
} piece;

PART piece piece_at(const spi_tile *shape, int64_t index) {
    const int64_t column = index % pieces_of_a_row(shape) * PIECE_COLUMNS;
    return (piece){index / pieces_of_a_row(shape), column,
                   smaller(shape->columns - column, PIECE_COLUMNS)};
}

PART stored *elements_in(const spi_tile *tile, piece at) {
    return (stored *)tile->data + at.row * tile->row_stride + at.column;
}

PART carried *wire_in(const spi_tile *tile, piece at) {
    return (carried *)tile->data + at.row * tile->row_stride + at.column;
}

/* All the inputs are read first, since one may be the output. */
PART void combine_piece(const spi_tile_combination *job, piece at, geodet_reduction reduction) {
    ordinal totals[PIECE_COLUMNS];
    const int64_t count = job->count;
    const stored *input = elements_in(&job->inputs[0], at);
    for (int64_t i = 0; i < at.length; i++)
        totals[i] = carry(input[i], reduction);
    for (int64_t rank = 1; rank < count; rank++) {
        input = elements_in(&job->inputs[rank], at);
        for (int64_t i = 0; i < at.length; i++)
            totals[i] = join(totals[i], carry(input[i], reduction), reduction);
    }
    stored *output = elements_in(&job->output, at);
    for (int64_t i = 0; i < at.length; i++)
        output[i] = deliver(totals[i], reduction, count);
}

PART void average_piece(const spi_tile_combination *job, piece at) {
#ifdef ELEMENT_IS_INTEGER
    true_sum totals[PIECE_COLUMNS];
    memset(totals, 0, (size_t)at.length * sizeof *totals);
    for (int64_t rank = 0; rank < job->count; rank++) {
        const stored *input = elements_in(&job->inputs[rank], at);
        for (int64_t i = 0; i < at.length; i++)
            totals[i] += input[i];
    }
    stored *output = elements_in(&job->output, at);
    for (int64_t i = 0; i < at.length; i++)
        output[i] = (stored)(totals[i] / job->count);
#else
    combine_piece(job, at, GEODET_REDUCTION_MEAN);
#endif
}

KERNEL void combine(const void *shared, int64_t from, int64_t to) {
    const spi_tile_combination *job = shared;
    for (int64_t index = from; index < to; index++) {
        const piece at = piece_at(&job->output, index);
        if (job->reduction == GEODET_REDUCTION_SUM)
            combine_piece(job, at, GEODET_REDUCTION_SUM);
        else if (job->reduction == GEODET_REDUCTION_MEAN)
            average_piece(job, at);
        else if (job->reduction == GEODET_REDUCTION_MIN)
            combine_piece(job, at, GEODET_REDUCTION_MIN);
        else
            combine_piece(job, at, GEODET_REDUCTION_MAX);
    }
}

static void copy(const void *shared, int64_t from, int64_t to) {
    const spi_tile_move *job = shared;
    for (int64_t index = from; index < to; index++) {
        const piece at = piece_at(&job->to, index);
        memcpy(elements_in(&job->to, at), elements_in(&job->from, at),
               (size_t)at.length * sizeof(stored));
    }
}

KERNEL void encode(const void *shared, int64_t from, int64_t to) {
    const spi_tile_move job = *(const spi_tile_move *)shared;
    for (int64_t index = from; index < to; index++) {
        const piece at = piece_at(&job.to, index);
        for (int64_t i = 0; i < at.length; i++)
            wire_in(&job.to, at)[i].order = carry(elements_in(&job.from, at)[i], job.reduction);
    }
}

KERNEL void decode(const void *shared, int64_t from, int64_t to) {
    const spi_tile_move job = *(const spi_tile_move *)shared;
    for (int64_t index = from; index < to; index++) {
        const piece at = piece_at(&job.to, index);
        for (int64_t i = 0; i < at.length; i++)
            elements_in(&job.to, at)[i] =
                deliver(wire_in(&job.from, at)[i].order, job.reduction, job.ranks);
    }
}

const ranks_kernels FOR_ELEMENT(ranks) = {combine, copy, encode, decode};

#if DEFINES_SLOTS
static const ranks_kernels *const kernels[] = {
    [GEODET_FLOAT16] = &ranks_float16, [GEODET_BFLOAT16] = &ranks_bfloat16,
    [GEODET_FLOAT32] = &ranks_float32, [GEODET_FLOAT64] = &ranks_float64,
    [GEODET_INT32] = &ranks_int32,     [GEODET_INT64] = &ranks_int64};

/* The core reports the progress of a reduction, across its many jobs. */
static geodet_status each_piece(range_task *task, const void *job, const spi_tile *shape,
                                int64_t tiles) {
    const int64_t width = shape->columns < PIECE_COLUMNS ? shape->columns : PIECE_COLUMNS;
    ranges_run(task, job, shape->rows * pieces_of_a_row(shape), width * tiles, NULL);
    return GEODET_OK;
}

geodet_status ranks_combine(const spi_tile_combination *job, const spi_call *call) {
    (void)call;
    return each_piece(kernels[job->dtype]->combine, job, &job->output, job->count);
}

geodet_status ranks_copy(const spi_tile_move *job, const spi_call *call) {
    (void)call;
    return each_piece(kernels[job->dtype]->copy, job, &job->to, 1);
}

geodet_status ranks_encode(const spi_tile_move *job, const spi_call *call) {
    (void)call;
    return each_piece(kernels[job->dtype]->encode, job, &job->to, 1);
}

geodet_status ranks_decode(const spi_tile_move *job, const spi_call *call) {
    (void)call;
    return each_piece(kernels[job->dtype]->decode, job, &job->to, 1);
}
#endif

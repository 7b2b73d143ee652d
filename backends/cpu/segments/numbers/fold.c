/* Sums, products and extremes of ordered rows. */
#include "rules.h"
#include "segments/kernels.h"
#include "spi_ranks.h"

enum { ROWS_AHEAD = 32 };

/* Some columns of the rows at some positions. */
typedef struct patch {
    int64_t from;
    int64_t to;
    int64_t first;
    int64_t count;
} patch;

PART const stored *numbers_of(const folding *work, int64_t row, patch part) {
    return (const stored *)work->job.input + row * work->job.columns + part.first;
}

/* Unsorted rows lie anywhere, so this also asks for a later one. */
PART int64_t visit(const folding *work, int64_t position, patch part) {
    if (work->order.rows && position + ROWS_AHEAD < work->job.rows)
        prefetch(numbers_of(work, row_at(&work->order, position + ROWS_AHEAD), part),
                 part.count * (int64_t)sizeof(stored));
    return row_at(&work->order, position);
}

PART void fold_run(const folding *work, patch part, int64_t from, bool multiplies,
                   working *restrict sums) {
    const stored *numbers = numbers_of(work, visit(work, from, part), part);
    for (int64_t c = 0; c < part.count; c++)
        sums[c] = load(numbers[c]);
    for (int64_t at = from + 1, end = smaller(from + SPI_SEGMENT_RUN, part.to); at < end; at++) {
        numbers = numbers_of(work, visit(work, at, part), part);
        for (int64_t c = 0; c < part.count; c++)
            sums[c] = add_or_multiply(sums[c], load(numbers[c]), multiplies);
    }
}

PART void fold_block(const folding *work, patch part, bool multiplies, working *restrict sums) {
    fold_run(work, part, part.from, multiplies, sums);
    for (int64_t from = part.from + SPI_SEGMENT_RUN; from < part.to; from += SPI_SEGMENT_RUN) {
        working run[STRIP];
        fold_run(work, part, from, multiplies, run);
        for (int64_t c = 0; c < part.count; c++)
            sums[c] = add_or_multiply(sums[c], run[c], multiplies);
    }
}

PART bool is_product(const folding *work) {
    return work->job.reduction == GEODET_REDUCTION_PRODUCT;
}

PART void fold_either(const folding *work, patch part, working *sums) {
    if (is_product(work))
        fold_block(work, part, true, sums);
    else
        fold_block(work, part, false, sums);
}

#ifdef ELEMENT_IS_INTEGER
/* Their sums are wider than a slot, so one thread takes a whole segment. */
static void average_integers(const folding *work, patch whole, int64_t at) {
    true_sum sums[STRIP];
    memset(sums, 0, (size_t)whole.count * sizeof *sums);
    for (int64_t position = whole.from; position < whole.to; position++) {
        const stored *numbers = numbers_of(work, visit(work, position, whole), whole);
        for (int64_t c = 0; c < whole.count; c++)
            sums[c] += numbers[c];
    }
    for (int64_t c = 0; c < whole.count; c++)
        ((stored *)work->job.output)[at + c] = (stored)(sums[c] / (whole.to - whole.from));
}
#endif

PART void search_block(const folding *work, patch part, bool largest, int32_t *restrict rows) {
    working best[STRIP];
    const int32_t first_row = (int32_t)visit(work, part.from, part);
    for (int64_t c = 0; c < part.count; c++) {
        best[c] = load(numbers_of(work, first_row, part)[c]);
        rows[c] = first_row;
    }
    for (int64_t at = part.from + 1; at < part.to; at++) {
        const int32_t row = (int32_t)visit(work, at, part);
        const stored *numbers = numbers_of(work, row, part);
        for (int64_t c = 0; c < part.count; c++) {
            const working number = load(numbers[c]);
            const bool wins = beats(number, best[c], largest);
            best[c] = wins ? number : best[c];
            rows[c] = wins ? row : rows[c];
        }
    }
}

/* Where a strip of a block goes, if its segment starts at position `start`. */
PART int64_t slot_of(const folding *work, int64_t start, int64_t block, int64_t first) {
    return (2 * (start / BLOCK + block) + (block == 0)) * work->job.columns + first;
}

/* Adds the blocks' sums in place, level by level. */
static const working *join_sums(const folding *work, patch whole) {
    const int64_t blocks = (whole.to - whole.from + BLOCK - 1) / BLOCK;
    working *slots = work->slots;
    for (int64_t step = 1; step < blocks; step *= SPI_SEGMENT_RUN) {
        for (int64_t block = step; block < blocks; block += step) {
            const int64_t head = block - block % (step * SPI_SEGMENT_RUN);
            working *sums = slots + slot_of(work, whole.from, head, whole.first);
            const working *terms = slots + slot_of(work, whole.from, block, whole.first);
            for (int64_t c = 0; head != block && c < whole.count; c++)
                sums[c] = add_or_multiply(sums[c], terms[c], is_product(work));
        }
    }
    return slots + slot_of(work, whole.from, 0, whole.first);
}

static const int32_t *join_rows(const folding *work, patch whole, bool largest) {
    int32_t *slots = work->slots;
    int32_t *rows = slots + slot_of(work, whole.from, 0, whole.first);
    for (int64_t block = 1; whole.from + block * BLOCK < whole.to; block++) {
        const int32_t *others = slots + slot_of(work, whole.from, block, whole.first);
        for (int64_t c = 0; c < whole.count; c++)
            if (beats(load(numbers_of(work, others[c], whole)[c]),
                      load(numbers_of(work, rows[c], whole)[c]), largest))
                rows[c] = others[c];
    }
    return rows;
}

PART void write_sums(const folding *work, patch whole, const working *sums, int64_t at) {
    stored *out = (stored *)work->job.output + at;
    const bool mean = work->job.reduction == GEODET_REDUCTION_MEAN;
    for (int64_t c = 0; c < whole.count; c++)
        out[c] = store(mean ? sums[c] / (working)(whole.to - whole.from) : sums[c]);
}

/* Null rows stand for an empty segment. */
PART void write_rows(const folding *work, patch whole, const int32_t *rows, int64_t at) {
    const spi_segments *job = &work->job;
    for (int64_t c = 0; c < whole.count; c++)
        ((stored *)job->output)[at + c] =
            rows ? numbers_of(work, rows[c], whole)[c] : store(is_product(work));
    for (int64_t c = 0; job->argument && c < whole.count; c++)
        set_argument(job, at + c, rows ? rows[c] : -1);
}

PART void search_either(const folding *work, patch part, int32_t *rows) {
    if (work->job.reduction == GEODET_REDUCTION_MAX)
        search_block(work, part, true, rows);
    else
        search_block(work, part, false, rows);
}

PART void fill_slot(const folding *work, patch part, int64_t slot) {
    const int64_t at = slot * work->job.columns + part.first;
    if (!spi_is_extreme(work->job.reduction))
        fold_either(work, part, (working *)work->slots + at);
    else
        search_either(work, part, (int32_t *)work->slots + at);
}

PART void finish_strip(const folding *work, int64_t segment, int64_t first, int64_t count) {
    const patch whole = {work->order.starts[segment], work->order.starts[segment + 1], first,
                         count};
    const int64_t at = segment * work->job.columns + first;
    const bool sums_up = !spi_is_extreme(work->job.reduction);
    const bool in_slots = whole.to - whole.from > BLOCK;
    if (whole.from == whole.to) {
        write_rows(work, whole, NULL, at);
#ifdef ELEMENT_IS_INTEGER
    } else if (work->job.reduction == GEODET_REDUCTION_MEAN) {
        average_integers(work, whole, at);
#endif
    } else if (in_slots && sums_up) {
        write_sums(work, whole, join_sums(work, whole), at);
    } else if (in_slots) {
        write_rows(work, whole, join_rows(work, whole, work->job.reduction == GEODET_REDUCTION_MAX),
                   at);
    } else if (sums_up) {
        working sums[STRIP];
        fold_either(work, whole, sums);
        write_sums(work, whole, sums, at);
    } else {
        int32_t rows[STRIP];
        search_either(work, whole, rows);
        write_rows(work, whole, rows, at);
    }
}

/* The number of segments whose start, plus `weight` times their number, is below `bound`. */
static int64_t segments_below(const folding *work, int64_t weight, int64_t bound) {
    int64_t low = 0;
    for (int64_t high = work->job.segments; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (work->order.starts[middle] + weight * middle < bound)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The items are the rows and the segments together, so that both full and empty ones count. */
KERNEL void finish_segments(const void *shared, int64_t from, int64_t to) {
    const folding work = *(const folding *)shared;
    const int64_t columns = work.job.columns;
    const int64_t end = segments_below(shared, 1, to);
    for (int64_t segment = segments_below(shared, 1, from); segment < end; segment++) {
        if (columns == 1)
            finish_strip(&work, segment, 0, 1);
        for (int64_t first = 0; columns > 1 && first < columns; first += STRIP)
            finish_strip(&work, segment, first, smaller(STRIP, columns - first));
    }
}

/* The items are the slots. An even one is for the segment that reaches into its tile from before,
 * and an odd one for the segment that starts in it and leaves it. */
KERNEL void fill_slots(const void *shared, int64_t from, int64_t to) {
    const folding work = *(const folding *)shared;
    const int64_t columns = work.job.columns;
    for (int64_t slot = from; slot < to; slot++) {
        const int64_t tile = slot / 2;
        const int64_t segment = segments_below(shared, 0, (tile + slot % 2) * BLOCK) - 1;
        if (segment < 0)
            continue;
        const int64_t start = work.order.starts[segment];
        const int64_t end = work.order.starts[segment + 1];
        const int64_t block = tile - start / BLOCK;
        const int64_t at = start + block * BLOCK;
        if (end - start <= BLOCK || at >= end || (block == 0) != slot % 2)
            continue;
        patch part = {at, smaller(at + BLOCK, end), 0, 1};
        if (columns == 1)
            fill_slot(&work, part, slot);
        for (; columns > 1 && part.first < columns; part.first += STRIP) {
            part.count = smaller(STRIP, columns - part.first);
            fill_slot(&work, part, slot);
        }
    }
}

void FOR_ELEMENT(fold)(const folding *work, const spi_call *call) {
    const spi_segments *job = &work->job;
    if (work->tallies) {
        FOR_ELEMENT(tally)(job, work->tallies);
        return;
    }
    if (!spi_is_integer_mean(job->dtype, job->reduction))
        ranges_run(fill_slots, work, slot_count(job->rows), BLOCK / 2 * job->columns, NULL);
    ranges_run(finish_segments, work, job->rows + job->segments, job->columns, call);
}

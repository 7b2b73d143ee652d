/* Sums and extremes of one column whose groups are unsorted.
 *
 * Sorting would move more bytes than the values have, and then read those at random. So the rows
 * are taken as they come, on one thread, and each updates its segment's entry. */
#include "rules.h"
#include "segments/kernels.h"

enum { ROWS_AHEAD = 32 };

/* Adding this changes nothing, not even the sign of a zero. */
#define NOTHING ((working)-0.0)

typedef struct running_sum {
    working run;
    int32_t rows;
} running_sum;

/* The unfinished sums of runs, of runs of those, and so on. */
typedef struct upper_sums {
    working level[UPPER_LEVELS];
} upper_sums;

typedef struct running_best {
    stored value;
    int32_t row;
} running_best;

_Static_assert(sizeof(running_sum) <= TALLY_ENTRY_BYTES &&
                   sizeof(running_best) <= TALLY_ENTRY_BYTES,
               "tally_bytes has room for the entries");

/* Entry 0 takes the rows with no segment. */
PART int64_t entry_of(const spi_segments *job, int64_t row) {
    return integer_at(job->groups, job->group_dtype, row) + 1;
}

static void end_run(running_sum *sum, upper_sums *upper) {
    if (sum->rows == SPI_SEGMENT_RUN)
        for (int level = 0; level < UPPER_LEVELS; level++)
            upper->level[level] = NOTHING;
    working *finished = &sum->run;
    for (int level = 0, terms = sum->rows; terms % SPI_SEGMENT_RUN == 0;
         level++, terms /= SPI_SEGMENT_RUN) {
        upper->level[level] = add(upper->level[level], *finished);
        *finished = NOTHING;
        finished = &upper->level[level];
    }
}

static void tally_sums(const spi_segments job, void *memory) {
    upper_sums *uppers = memory;
    running_sum *sums = (running_sum *)(uppers + long_segments(&job));
    int32_t *upper_of = (int32_t *)(sums + job.segments + 1);
    for (int64_t entry = 0; entry <= job.segments; entry++)
        sums[entry] = (running_sum){NOTHING, 0};
    int32_t used = 0;
    for (int64_t row = 0; row < job.rows; row++) {
        __builtin_prefetch(&sums[entry_of(&job, smaller(row + ROWS_AHEAD, job.rows - 1))], 1);
        const int64_t entry = entry_of(&job, row);
        running_sum *sum = &sums[entry];
        sum->run = add(sum->run, load(((const stored *)job.input)[row]));
        if (++sum->rows % SPI_SEGMENT_RUN)
            continue;
        if (sum->rows == SPI_SEGMENT_RUN)
            upper_of[entry] = used++;
        end_run(sum, &uppers[upper_of[entry]]);
    }
    for (int64_t entry = 1; entry <= job.segments; entry++) {
        const int32_t rows = sums[entry].rows;
        working total = sums[entry].run;
        for (int level = 0; rows >= SPI_SEGMENT_RUN && level < UPPER_LEVELS; level++)
            total = add(uppers[upper_of[entry]].level[level], total);
        if (job.reduction == GEODET_REDUCTION_MEAN && rows > 0)
            total /= (working)rows;
        ((stored *)job.output)[entry - 1] = store(rows > 0 ? total : 0);
    }
}

PART void tally_extremes(const spi_segments job, running_best *bests, bool largest) {
    for (int64_t entry = 0; entry <= job.segments; entry++)
        bests[entry] = (running_best){0, -1};
    for (int64_t row = 0; row < job.rows; row++) {
        __builtin_prefetch(&bests[entry_of(&job, smaller(row + ROWS_AHEAD, job.rows - 1))], 1);
        running_best *best = &bests[entry_of(&job, row)];
        const running_best offer = {((const stored *)job.input)[row], (int32_t)row};
        /* A choice of address, since a branch could not be predicted in short segments. */
        running_best *const places[] = {bests, best};
        *places[(best->row < 0) | beats(load(offer.value), load(best->value), largest)] = offer;
    }
    for (int64_t segment = 0; segment < job.segments; segment++) {
        ((stored *)job.output)[segment] = bests[segment + 1].value;
        if (job.argument)
            set_argument(&job, segment, bests[segment + 1].row);
    }
}

void FOR_ELEMENT(tally)(const spi_segments *job, void *memory) {
    if (job->reduction == GEODET_REDUCTION_MAX)
        tally_extremes(*job, memory, true);
    else if (job->reduction == GEODET_REDUCTION_MIN)
        tally_extremes(*job, memory, false);
    else
        tally_sums(*job, memory);
}

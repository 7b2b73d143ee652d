/* A stable counting sort. The rows are cut into equal parts that have their own counters, so the
 * work is shared out evenly however the groups fall. */
#include "order.h"

#include "ranges.h"
#include "team.h"

#include <stdatomic.h>
#include <string.h>

/* The counters are held to a few for each row, which bounds the parts when segments are short. */
enum { COUNTERS_FOR_A_ROW = 4, LONG_PART = 1 << 15, ROWS_AHEAD = 24 };

typedef struct sorting {
    spi_segments job;
    int32_t *rows;
    int32_t *starts;
    int32_t *counters; /* for each part: one for the rows with no segment, and one a segment */
    int64_t parts;
    atomic_bool *unsorted;
} sorting;

/* The group plus 1, so that a missing one has a counter too. */
static inline int64_t key_of(const sorting *sort, int64_t row) {
    return integer_at(sort->job.groups, sort->job.group_dtype, row) + 1;
}

/* Marks each row where the group rises, and gives up where it falls. */
static void find_starts(const void *shared, int64_t from, int64_t to) {
    const sorting sort = *(const sorting *)shared;
    if (atomic_load_explicit(sort.unsorted, memory_order_relaxed))
        return;
    int64_t next = from > 0 ? key_of(&sort, from - 1) : 0;
    for (int64_t row = from; row < to; row++) {
        const int64_t end = row < sort.job.rows ? key_of(&sort, row) : sort.job.segments + 1;
        if (end < next) {
            atomic_store_explicit(sort.unsorted, true, memory_order_relaxed);
            return;
        }
        /* Two threads meet at one start only if the groups turn out to be unsorted. */
        for (; next < end; next++)
            __atomic_store_n(&sort.starts[next], (int32_t)row, __ATOMIC_RELAXED);
    }
}

static void copy_starts(const void *shared, int64_t from, int64_t to) {
    const sorting sort = *(const sorting *)shared;
    for (int64_t segment = from; segment < to; segment++)
        sort.starts[segment] = (int32_t)integer_at(sort.job.groups, sort.job.group_dtype, segment);
}

/* Stretch 0 is the rows before the first offset, and the last is those from the last offset on. */
static void label_stretches(const void *shared, int64_t from, int64_t to) {
    const sorting sort = *(const sorting *)shared;
    const spi_segments *job = &sort.job;
    int64_t row = from > 0 ? integer_at(job->groups, job->group_dtype, from - 1) : 0;
    for (int64_t stretch = from; stretch < to; stretch++) {
        const bool last = stretch > job->segments;
        const int64_t end = last ? job->rows : integer_at(job->groups, job->group_dtype, stretch);
        for (; row < end; row++)
            sort.rows[row] = last ? -1 : (int32_t)(stretch - 1);
    }
}

static int32_t *counters_of(const sorting *sort, int64_t part) {
    return sort->counters + part * (sort->job.segments + 1);
}

static int64_t first_row(const sorting *sort, int64_t part) {
    return sort->job.rows * part / sort->parts;
}

static void count_rows(const void *shared, int64_t from, int64_t to) {
    const sorting sort = *(const sorting *)shared;
    for (int64_t part = from; part < to; part++) {
        int32_t *counters = counters_of(&sort, part);
        memset(counters, 0, (size_t)(sort.job.segments + 1) * sizeof *counters);
        for (int64_t row = first_row(&sort, part), end = first_row(&sort, part + 1); row < end;
             row++) {
            if (row + ROWS_AHEAD < end)
                __builtin_prefetch(&counters[key_of(&sort, row + ROWS_AHEAD)], 1);
            counters[key_of(&sort, row)]++;
        }
    }
}

static void add_up_parts(const void *shared, int64_t from, int64_t to) {
    const sorting sort = *(const sorting *)shared;
    memset(sort.starts + from, 0, (size_t)(to - from) * sizeof *sort.starts);
    for (int64_t part = 0; part < sort.parts; part++)
        for (int64_t key = from; key < to; key++)
            sort.starts[key] += counters_of(&sort, part)[key];
}

/* Turns each count into the position of its part's first row with that key. A key ends where the
 * segment of that number starts. */
static void place_parts(const void *shared, int64_t from, int64_t to) {
    const sorting sort = *(const sorting *)shared;
    for (int64_t part = sort.parts - 1; part >= 0; part--) {
        const int32_t *ends = part + 1 < sort.parts ? counters_of(&sort, part + 1) : sort.starts;
        int32_t *counters = counters_of(&sort, part);
        for (int64_t key = from; key < to; key++)
            counters[key] = ends[key] - counters[key];
    }
}

static void move_rows(const void *shared, int64_t from, int64_t to) {
    const sorting sort = *(const sorting *)shared;
    for (int64_t part = from; part < to; part++) {
        int32_t *next = counters_of(&sort, part);
        for (int64_t row = first_row(&sort, part), end = first_row(&sort, part + 1); row < end;
             row++) {
            /* A later row's counter, and once that has come, the place that it names. */
            if (row + 2 * (int64_t)ROWS_AHEAD < end) {
                __builtin_prefetch(&next[key_of(&sort, row + 2 * (int64_t)ROWS_AHEAD)], 1);
                __builtin_prefetch(&sort.rows[next[key_of(&sort, row + ROWS_AHEAD)]], 1);
            }
            sort.rows[next[key_of(&sort, row)]++] = (int32_t)row;
        }
    }
}

static int64_t most_parts(const spi_segments *job) {
    const int64_t by_memory = COUNTERS_FOR_A_ROW * job->rows / (job->segments + 1);
    const int64_t by_length = job->rows / LONG_PART;
    const int64_t parts = by_memory < by_length ? by_memory : by_length;
    return parts > 1 ? parts : 1;
}

int64_t order_bytes(const spi_segments *job) {
    return (job->rows + (1 + most_parts(job)) * (job->segments + 1)) * (int64_t)sizeof(int32_t);
}

row_order order_if_sorted(const spi_segments *job, void *memory) {
    atomic_bool unsorted = false;
    const sorting sort = {.job = *job, .starts = memory, .unsorted = &unsorted};
    if (job->by_offsets)
        ranges_run(copy_starts, &sort, job->segments + 1, 1, NULL);
    else
        ranges_run(find_starts, &sort, job->rows + 1, 1, NULL);
    return (row_order){NULL, unsorted ? NULL : sort.starts};
}

spi_segments order_with_groups(const spi_segments *job, void *memory) {
    spi_segments grouped = *job;
    if (!job->by_offsets)
        return grouped;
    const sorting sort = {.job = *job, .rows = (int32_t *)memory + job->segments + 1};
    ranges_run(label_stretches, &sort, job->segments + 2, job->rows / (job->segments + 2), NULL);
    grouped.by_offsets = false;
    grouped.groups = sort.rows;
    grouped.group_dtype = GEODET_INT32;
    return grouped;
}

row_order order_rows(const spi_segments *job, void *memory) {
    const row_order as_given = order_if_sorted(job, memory);
    if (as_given.starts)
        return as_given;
    const int64_t keys = job->segments + 1;
    const int64_t threads = team_size(job->rows);
    int32_t *starts = memory;
    const sorting sort = {.job = *job,
                          .starts = starts,
                          .rows = starts + keys,
                          .counters = starts + keys + job->rows,
                          .parts = threads < most_parts(job) ? threads : most_parts(job)};
    ranges_run(count_rows, &sort, sort.parts, job->rows / sort.parts, NULL);
    ranges_run(add_up_parts, &sort, keys, sort.parts, NULL);
    for (int64_t key = 1; key < keys; key++)
        starts[key] += starts[key - 1];
    ranges_run(place_parts, &sort, keys, sort.parts, NULL);
    ranges_run(move_rows, &sort, sort.parts, job->rows / sort.parts, NULL);
    return (row_order){sort.rows, starts};
}

/* A stable counting sort on each digit of the group, from the lowest. Every pass is cut into
 * stretches of rows, so it is shared out evenly however the groups fall. */
#include "order.h"

#include "ranges.h"

#include <stdatomic.h>
#include <string.h>

/* A digit's counters, and a cache line to write for each, stay in the nearest caches. */
enum { MOST_DIGIT_BITS = 11, STRETCH = 1 << 16 };

typedef struct sorting {
    const spi_segments *job;
    const uint64_t *from; /* null before the first pass */
    uint64_t *to;
    int32_t *counters; /* for each stretch and digit */
    int32_t *starts;
    int shift;
    int64_t digits;
    atomic_bool *unsorted;
} sorting;

static int64_t stretches_of(const spi_segments *job) {
    return (job->rows + STRETCH - 1) / STRETCH;
}

static int64_t end_of(const sorting *it, int64_t stretch) {
    return (stretch + 1) * STRETCH < it->job->rows ? (stretch + 1) * STRETCH : it->job->rows;
}

static inline uint64_t key_at(const spi_segments *job, const uint64_t *keys, int64_t position) {
    if (keys)
        return keys[position];
    return (uint64_t)(integer_at(job->groups, job->group_dtype, position) + 1) << 32 |
           (uint64_t)position;
}

/* Marks each position where the group rises, and gives up where it falls. */
static void find_starts(const void *shared, int64_t from, int64_t to) {
    const sorting *it = shared;
    const spi_segments job = *it->job;
    if (atomic_load_explicit(it->unsorted, memory_order_relaxed))
        return;
    uint64_t next = from > 0 ? key_at(&job, it->from, from - 1) >> 32 : 0;
    for (int64_t position = from; position < to; position++) {
        const uint64_t end = position < job.rows ? key_at(&job, it->from, position) >> 32
                                                 : (uint64_t)job.segments + 1;
        if (end < next) {
            atomic_store_explicit(it->unsorted, true, memory_order_relaxed);
            return;
        }
        /* Two threads meet at one start only if the groups turn out to be unsorted. */
        for (; next < end; next++)
            __atomic_store_n(&it->starts[next], (int32_t)position, __ATOMIC_RELAXED);
    }
}

static void count_digits(const void *shared, int64_t from, int64_t to) {
    const sorting it = *(const sorting *)shared;
    const spi_segments job = *it.job;
    for (int64_t stretch = from; stretch < to; stretch++) {
        int32_t *counters = it.counters + stretch * it.digits;
        memset(counters, 0, (size_t)it.digits * sizeof *counters);
        for (int64_t at = stretch * STRETCH, end = end_of(&it, stretch); at < end; at++)
            counters[key_at(&job, it.from, at) >> it.shift & (uint64_t)(it.digits - 1)]++;
    }
}

/* Turns each count into the position of its stretch's first row with that digit. */
static void place_digits(const sorting *it) {
    const int64_t counters = stretches_of(it->job) * it->digits;
    int32_t next[(1 << MOST_DIGIT_BITS) + 1];
    memset(next, 0, (size_t)(it->digits + 1) * sizeof *next);
    for (int64_t i = 0; i < counters; i++)
        next[(i & (it->digits - 1)) + 1] += it->counters[i];
    for (int64_t digit = 0; digit < it->digits; digit++)
        next[digit + 1] += next[digit];
    for (int64_t i = 0; i < counters; i++) {
        const int32_t count = it->counters[i];
        it->counters[i] = next[i & (it->digits - 1)];
        next[i & (it->digits - 1)] += count;
    }
}

static void move_keys(const void *shared, int64_t from, int64_t to) {
    const sorting it = *(const sorting *)shared;
    const spi_segments job = *it.job;
    for (int64_t stretch = from; stretch < to; stretch++) {
        int32_t *next = it.counters + stretch * it.digits;
        for (int64_t at = stretch * STRETCH, end = end_of(&it, stretch); at < end; at++) {
            const uint64_t key = key_at(&job, it.from, at);
            it.to[next[key >> it.shift & (uint64_t)(it.digits - 1)]++] = key;
        }
    }
}

static int64_t counter_count(const spi_segments *job) {
    return stretches_of(job) << MOST_DIGIT_BITS;
}

int64_t order_bytes(const spi_segments *job) {
    return 2 * job->rows * (int64_t)sizeof(uint64_t) +
           (counter_count(job) + job->segments + 1) * (int64_t)sizeof(int32_t);
}

row_order order_rows(const spi_segments *job, void *memory) {
    uint64_t *keys = memory;
    int32_t *counters = (int32_t *)(keys + 2 * job->rows);
    atomic_bool unsorted = false;
    sorting it = {job, .counters = counters, .starts = counters + counter_count(job),
                  .unsorted = &unsorted};
    ranges_run(find_starts, &it, job->rows + 1, 1, NULL);
    if (!unsorted)
        return (row_order){NULL, it.starts};

    const int bits = 64 - __builtin_clzll((unsigned long long)job->segments);
    const int passes = (bits + MOST_DIGIT_BITS - 1) / MOST_DIGIT_BITS;
    const int digit_bits = (bits + passes - 1) / passes;
    it.digits = (int64_t)1 << digit_bits;
    for (int pass = 0; pass < passes; pass++) {
        it.shift = 32 + pass * digit_bits;
        it.to = keys + pass % 2 * job->rows;
        ranges_run(count_digits, &it, stretches_of(job), STRETCH, NULL);
        place_digits(&it);
        ranges_run(move_keys, &it, stretches_of(job), STRETCH, NULL);
        it.from = it.to;
    }
    unsorted = false;
    ranges_run(find_starts, &it, job->rows + 1, 1, NULL);
    return (row_order){it.from, it.starts};
}

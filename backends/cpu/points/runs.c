#include "runs.h"

#include "team.h"

#include <stdbool.h>
#include <string.h>

enum { DIGIT_BITS = 11, ROWS_WORTH_A_POINT = 16 };

int sorter_parts(int64_t count) {
    const int64_t parts = 1 + (count >> (DIGIT_BITS + 3));
    return parts < MOST_SORTER_PARTS ? (int)parts : MOST_SORTER_PARTS;
}

int64_t sorter_bytes(int64_t count) {
    return 2 * (count + 1) * (int64_t)(sizeof(uint64_t) + sizeof(int32_t)) +
           ((int64_t)sizeof(uint32_t) << DIGIT_BITS) * sorter_parts(count);
}

row_sorter sorter_in(void *memory, int64_t count) {
    const int64_t room = count + 1;
    uint64_t *keys = memory;
    int32_t *rows = (int32_t *)(keys + 2 * room);
    return (row_sorter){{keys, rows},
                        {keys + room, rows + room},
                        count,
                        sorter_parts(count),
                        (uint32_t *)(rows + 2 * room)};
}

int sorter_threads(const row_sorter *sorter) {
    return team_size(sorter->count / ROWS_WORTH_A_POINT);
}

static void swap_lists(row_sorter *sorter) {
    const keyed_rows held = sorter->held;
    sorter->held = sorter->spare;
    sorter->spare = held;
}

/* Stable. */
static void sort_by_digit(row_sorter *sorter, int shift, int bits) {
    const keyed_rows from = sorter->held;
    const keyed_rows to = sorter->spare;
    const int64_t digits = (int64_t)1 << bits;
    const uint64_t mask = (uint64_t)digits - 1;
#pragma omp parallel num_threads(sorter_threads(sorter))
    {
#pragma omp for
        for (int part = 0; part < sorter->parts; part++) {
            uint32_t *tally = sorter->tallies + part * digits;
            memset(tally, 0, (size_t)digits * sizeof *tally);
            const int64_t end = sorter_part_start(sorter, part + 1);
            for (int64_t i = sorter_part_start(sorter, part); i < end; i++)
                tally[from.keys[i] >> shift & mask]++;
        }
#pragma omp single
        for (int64_t digit = 0, start = 0; digit < digits; digit++) {
            for (int part = 0; part < sorter->parts; part++) {
                uint32_t *tally = &sorter->tallies[part * digits + digit];
                const int64_t size = *tally;
                *tally = (uint32_t)start;
                start += size;
            }
        }
#pragma omp for
        for (int part = 0; part < sorter->parts; part++) {
            uint32_t *next = sorter->tallies + part * digits;
            const int64_t end = sorter_part_start(sorter, part + 1);
            for (int64_t i = sorter_part_start(sorter, part); i < end; i++) {
                const uint32_t at = next[from.keys[i] >> shift & mask]++;
                to.keys[at] = from.keys[i];
                to.rows[at] = from.rows[i];
            }
        }
    }
    swap_lists(sorter);
}

static inline bool starts_run(const uint64_t *keys, int64_t at) {
    return at == 0 || keys[at] != keys[at - 1];
}

int64_t sorter_number_runs(row_sorter *sorter, int bits) {
    const int passes = (bits + DIGIT_BITS - 1) / DIGIT_BITS;
    for (int pass = 0; pass < passes; pass++)
        sort_by_digit(sorter, bits * pass / passes,
                      bits * (pass + 1) / passes - bits * pass / passes);
    uint64_t *keys = sorter->held.keys;
    uint64_t *numbers = sorter->spare.keys;
    int32_t *starts = sorter->spare.rows;
    int64_t before[MOST_SORTER_PARTS + 1] = {0};
#pragma omp parallel num_threads(sorter_threads(sorter))
    {
#pragma omp for
        for (int part = 0; part < sorter->parts; part++) {
            int64_t runs = 0;
            const int64_t end = sorter_part_start(sorter, part + 1);
            for (int64_t i = sorter_part_start(sorter, part); i < end; i++)
                runs += starts_run(keys, i);
            before[part + 1] = runs;
        }
#pragma omp single
        for (int part = 0; part < sorter->parts; part++)
            before[part + 1] += before[part];
#pragma omp for
        for (int part = 0; part < sorter->parts; part++) {
            int64_t runs = before[part];
            const int64_t end = sorter_part_start(sorter, part + 1);
            for (int64_t i = sorter_part_start(sorter, part); i < end; i++) {
                if (starts_run(keys, i))
                    starts[runs++] = (int32_t)i;
                numbers[i] = (uint64_t)runs - 1;
            }
        }
    }
    starts[before[sorter->parts]] = (int32_t)sorter->count;
    sorter->held.keys = numbers;
    sorter->spare.keys = keys;
    return before[sorter->parts];
}

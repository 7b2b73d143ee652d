/* Sorting rows by integer keys, and numbering the runs of equal keys. */
#pragma once

#include <stdint.h>

typedef struct keyed_rows {
    uint64_t *keys;
    int32_t *rows;
} keyed_rows;

/* The lists are cut into `parts`, which threads share. */
typedef struct row_sorter {
    keyed_rows held;
    keyed_rows spare;
    int64_t count;
    int parts;
    uint32_t *tallies;
} row_sorter;

enum { MOST_SORTER_PARTS = 64 };

int sorter_parts(int64_t count);
int64_t sorter_bytes(int64_t count);
row_sorter sorter_in(void *memory, int64_t count);

int sorter_threads(const row_sorter *sorter);

static inline int64_t sorter_part_start(const row_sorter *sorter, int part) {
    return sorter->count * part / sorter->parts;
}

/* Sorts by keys of so many bits, and replaces each by the number of its run. Returns how many runs
 * there are, and leaves in the spare rows where each starts, and then the count. */
int64_t sorter_number_runs(row_sorter *sorter, int bits);

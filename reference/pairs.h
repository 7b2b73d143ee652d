/* Counting and listing the pairs of items that each have a list of partners. */
#pragma once

#include "spi_pairs.h"

#include <stdbool.h>

/* Lists of any content, with offsets as in spi_pairs. */
typedef struct pair_lists {
    /* Returns the item's number of pairs, and writes the first `room` of them from place `at`. */
    int64_t (*list)(const void *job, int64_t item, int64_t at, int64_t room);
    const void *job;
    int64_t items;
    double operations; /* roughly, for each item */
    bool trusts_empty; /* filling skips the items that the offsets give no pair */
    int64_t *offsets;
    int64_t total;
} pair_lists;

geodet_status pair_lists_count(const pair_lists *lists, const spi_call *call);
geodet_status pair_lists_fill(const pair_lists *lists, const spi_call *call);

/* Lists of (item, partner). */
typedef struct pairing {
    /* The partner that candidate `candidate` gives the item, or a negative number for none. */
    int64_t (*partner)(const void *job, int64_t item, int64_t candidate);
    const void *job;
    int64_t items;
    int64_t candidates; /* of each item */
    double operations;  /* as in pair_lists */
    bool trusts_empty;
    spi_pairs pairs;
} pairing;

/* Each item's first partner, or -1, into `pairs.first`. */
geodet_status pairs_label(const pairing *relation, const spi_call *call);
geodet_status pairs_count(const pairing *relation, const spi_call *call);
geodet_status pairs_list(const pairing *relation, const spi_call *call);

/* Counting and listing the pairs of items that each have a list of partners. */
#pragma once

#include "spi_pairs.h"

#include <stdbool.h>

typedef struct pairing {
    /* The partner that candidate `candidate` gives the item, or a negative number for none. */
    int64_t (*partner)(const void *job, int64_t item, int64_t candidate);
    const void *job;
    int64_t items;
    int64_t candidates; /* of each item */
    double operations;  /* roughly, for each item */
    bool trusts_empty;  /* a listing skips the items that the offsets give no pair */
    spi_pairs pairs;
} pairing;

/* Each item's first partner, or -1, into `pairs.first`. */
geodet_status pairs_label(const pairing *relation, const spi_call *call);
geodet_status pairs_count(const pairing *relation, const spi_call *call);
geodet_status pairs_list(const pairing *relation, const spi_call *call);

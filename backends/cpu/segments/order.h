/* The rows in order of (group, row). Rows with no segment come first, unless offsets leave
 * them at the end. */
#pragma once

#include "spi_segments.h"

/* A position counts rows in that order. */
typedef struct row_order {
    const int32_t *rows;   /* by position; null if the groups are sorted */
    const int32_t *starts; /* each segment's first position, and then the last one's end */
} row_order;

int64_t order_bytes(const spi_segments *job);

/* The result points into the memory, which is aligned and has order_bytes. */
row_order order_rows(const spi_segments *job, void *memory);

/* The same if the groups are sorted. Otherwise the starts are null. */
row_order order_if_sorted(const spi_segments *job, void *memory);

/* The job with a group for each row. For offsets, those go in that memory beside the order. */
spi_segments order_with_groups(const spi_segments *job, void *memory);

static inline int64_t row_at(const row_order *order, int64_t position) {
    return order->rows ? order->rows[position] : position;
}

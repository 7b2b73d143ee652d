/* The offsets of a list of pairs, for the graph and the join. */
#pragma once

#include "integers.h"
#include "spi_pairs.h"

/* From each item's count, which is in the entry after its own. */
void offsets_accumulate(int64_t *offsets, int64_t items);

/* Fails unless they rise from 0 to the total, so that each item has a place of its own. */
geodet_status offsets_expect_places(const spi_pairs *pairs, int64_t items, const spi_call *call);

/* Fails if `wrong`, the first item that did not fit its place, is one of the items. */
geodet_status offsets_report(const spi_pairs *pairs, int64_t items, int64_t wrong,
                             const spi_call *call);

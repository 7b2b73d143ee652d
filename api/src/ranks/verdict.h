/* Measures a reduced tile against the reference's. All memory is on the host, and packed. */
#ifndef GEODET_SRC_RANKS_VERDICT_H
#define GEODET_SRC_RANKS_VERDICT_H

#include "task.h"

#include <geodet/check.h>

typedef struct expectation {
    geodet_array terms;  /* [ranks, elements] */
    geodet_array values; /* [elements]; none on a rank that is no root */
} expectation;

/* Gathers all ranks' `inputs` and reduces them in one loop of the reference, with no schedule. It
 * is collective. Release both arrays, which start out zeroed, whatever the status. */
geodet_status verdict_expect(const tile_task *task, const spi_tile *inputs, expectation *expected);

geodet_status verdict_compare(const tile_task *task, const expectation *expected, void *first_run,
                              void *second_run, geodet_report *report);

#endif

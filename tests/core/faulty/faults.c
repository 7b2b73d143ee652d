#include "faults.h"

#include <stdlib.h>
#include <string.h>

bool fault_is(const char *name) {
    const char *fault = getenv("GEODET_TEST_FAULT");
    return strcmp(fault && fault[0] ? fault : "none", name) == 0;
}

/* As a ring does: each partial sum is stored in the tiles' own dtype. */
static geodet_status combine_hop_by_hop(const spi_ranks_table *right,
                                        const spi_tile_combination *job, const spi_call *call) {
    const spi_tile *out = &job->output;
    void *sums = calloc((size_t)(out->rows * out->columns) + 1, sizeof(int64_t));
    if (!sums)
        return SPI_FAIL(call->error, GEODET_ERROR_MEMORY, "no memory for partial sums");
    const spi_tile partial = {sums, out->rows, out->columns, out->columns};
    geodet_status status = GEODET_OK;
    for (int64_t rank = 1; rank < job->count && status == GEODET_OK; rank++) {
        const spi_tile pair[] = {rank == 1 ? job->inputs[0] : partial, job->inputs[rank]};
        const spi_tile_combination hop = {pair, 2, rank + 1 < job->count ? partial : *out,
                                          job->dtype, job->reduction};
        status = right->combine(&hop, call);
    }
    free(sums);
    return status;
}

geodet_status combine_wrongly(const spi_ranks_table *right, const spi_tile_combination *job,
                              const spi_call *call) {
    spi_tile_combination wrong = *job;
    if (job->count > 1 && fault_is("rounding-hops"))
        return combine_hop_by_hop(right, job, call);
    if (job->count > 1 && fault_is("dropped-rank")) {
        wrong.inputs++;
        wrong.count--;
    }
    return right->combine(&wrong, call);
}

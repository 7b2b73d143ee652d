/* The reference's tile arithmetic, with one deliberate fault. */
#include "faults.h"

#include <string.h>

static const spi_ranks_table *right;

static geodet_status combine(const spi_tile_combination *job, const spi_call *call) {
    return combine_wrongly(right, job, call);
}

static geodet_status copy(const spi_tile_move *job, const spi_call *call) {
    const bool packs = job->from.row_stride > job->from.columns;
    spi_tile_move wrong = *job;
    if (!packs && fault_is("unwritten-tile"))
        return GEODET_OK;
    if (packs && fault_is("swapped-stride"))
        wrong.from.row_stride = job->to.row_stride;
    /* Before the tile, in a matrix that is also the output if the reduction is in place. */
    if (packs && fault_is("non-root-touched"))
        memset((char *)job->from.data - 1, 0, 1);
    return right->copy(&wrong, call);
}

const spi_ranks_table *faulty_ranks_table(const spi_ranks_table *reference) {
    static spi_ranks_table table;
    right = reference;
    table = *reference;
    table.combine = combine;
    table.copy = copy;
    return &table;
}

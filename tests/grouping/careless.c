/* A back end that groups 16-bit features as the reference does, but for the last element. */
#include "faults.h"
#include "wrapping.h"

static spi_grouping_table right;

static geodet_status group(const spi_gathering *job, const spi_call *call) {
    uint16_t *last = (uint16_t *)job->output + job->of.queries * job->of.k * job->of.channels - 1;
    const uint16_t before = *last;
    SPI_TRY(right.group(job, call));
    if (fault_is("rounding"))
        *last += 1;
    if (fault_is("flipped-sign"))
        *last ^= 0x8000;
    if (fault_is("unwritten"))
        *last = before;
    if (fault_is("overrun"))
        last[1] = 0;
    return GEODET_OK;
}

const spi_backend *geodet_backend_entry(void) {
    static spi_grouping_table table;
    static const spi_backend backend = {
        .version = SPI_VERSION, .description = "wrong in one element", .grouping = &table};
    const spi_backend *reference = load_reference_backend();
    if (!reference)
        return NULL;
    table = right = *reference->grouping;
    table.group = group;
    return &backend;
}

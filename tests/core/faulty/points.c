/* The reference's search with a fault, for float32 points and int32 rows. */
#include "faults.h"

#include <math.h>
#include <stdatomic.h>

static spi_points_table right;

static geodet_status search(const spi_search *job, const spi_call *call) {
    int32_t *index = job->index;
    float *distance = job->distance;
    const float before = distance[1];
    static atomic_int running;
    running++;
    const geodet_status status = right.search(job, call);
    const bool raced = running-- > 1;
    SPI_TRY(status);
    if (fault_is("wrong-row") || (fault_is("race") && raced))
        index[1]++;
    if (fault_is("rounding"))
        distance[1] = nextafterf(distance[1], 0);
    if (fault_is("unwritten"))
        distance[1] = before;
    if (fault_is("overrun"))
        distance[job->clouds.rows * job->k] = 0;
    return GEODET_OK;
}

const spi_points_table *faulty_points_table(const spi_points_table *reference) {
    static spi_points_table table;
    table = right = *reference;
    table.search = search;
    return &table;
}

#include "graph.h"

#include "pairs.h"

static int64_t neighbour(const void *shared, int64_t query, int64_t column) {
    const spi_graph *job = shared;
    const int64_t at = query * job->k + column;
    return job->index_dtype == GEODET_INT32 ? ((const int32_t *)job->index)[at]
                                            : ((const int64_t *)job->index)[at];
}

static pairing pairing_of(const spi_graph *job) {
    return (pairing){neighbour, job, job->queries, job->k, (double)job->k, false, job->edges};
}

static geodet_status count(const spi_graph *job, const spi_call *call) {
    const pairing edges = pairing_of(job);
    return pairs_count(&edges, call);
}

static geodet_status list(const spi_graph *job, const spi_call *call) {
    const pairing edges = pairing_of(job);
    return pairs_list(&edges, call);
}

const spi_graph_table reference_graph_table = {pairs_no_workspace, count, list};

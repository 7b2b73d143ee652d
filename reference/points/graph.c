#include "spi_points.h"

#include "elements.h"
#include "pairs.h"

static int64_t neighbour(const void *shared, int64_t query, int64_t column) {
    const spi_graph *job = shared;
    return element_integer(job->index, job->index_dtype, query * job->k + column);
}

static pairing pairing_of(const spi_graph *job) {
    return (pairing){neighbour, job, job->queries, job->k, (double)job->k, false, job->edges};
}

geodet_status points_graph_count(const spi_graph *job, const spi_call *call) {
    const pairing edges = pairing_of(job);
    return pairs_count(&edges, call);
}

geodet_status points_graph_list(const spi_graph *job, const spi_call *call) {
    const pairing edges = pairing_of(job);
    return pairs_list(&edges, call);
}

int64_t points_graph_workspace_bytes(int64_t queries) {
    (void)queries;
    return 0;
}

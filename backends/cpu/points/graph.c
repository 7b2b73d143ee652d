#include "spi_points.h"

#include "pairs.h"
#include "team.h"

enum { ELEMENTS_WORTH_A_POINT = 32 };

static int threads_for(const spi_graph *job) {
    return team_size(job->queries * job->k / ELEMENTS_WORTH_A_POINT);
}

static inline int64_t edges_of(const spi_graph *job, int64_t query) {
    int64_t edges = 0;
    for (int64_t at = query * job->k; at < (query + 1) * job->k; at++)
        edges += integer_at(job->index, job->index_dtype, at) >= 0;
    return edges;
}

geodet_status points_graph_count(const spi_graph *shared, const spi_call *call) {
    (void)call;
    const spi_graph job = *shared;
#pragma omp parallel for firstprivate(job) num_threads(threads_for(&job))
    for (int64_t query = 0; query < job.queries; query++)
        job.edges.offsets[query + 1] = edges_of(&job, query);
    offsets_accumulate(job.edges.offsets, job.queries);
    return GEODET_OK;
}

/* False unless they fill the query's place exactly. */
static inline bool list_edges(const spi_graph *job, int64_t query) {
    const spi_pairs *edges = &job->edges;
    int64_t next = edges->offsets[query];
    if (edges->offsets[query + 1] - next != edges_of(job, query))
        return false;
    for (int64_t at = query * job->k; at < (query + 1) * job->k; at++) {
        const int64_t row = integer_at(job->index, job->index_dtype, at);
        if (row < 0)
            continue;
        store_integer(edges->first, edges->dtype, next, query);
        store_integer(edges->second, edges->dtype, next++, row);
    }
    return true;
}

geodet_status points_graph_list(const spi_graph *shared, const spi_call *call) {
    const spi_graph job = *shared;
    SPI_TRY(offsets_expect_places(&job.edges, job.queries, call));
    int64_t wrong = job.queries;
#pragma omp parallel for firstprivate(job) reduction(min : wrong) num_threads(threads_for(&job))
    for (int64_t query = 0; query < job.queries; query++)
        if (!list_edges(&job, query) && query < wrong)
            wrong = query;
    return offsets_report(&job.edges, job.queries, wrong, call);
}

int64_t points_graph_workspace_bytes(int64_t queries) {
    (void)queries;
    return 0;
}

// A thread takes one query's neighbours.
#include "../pairs.cuh"
#include "../sorting.h"
#include "kernels.h"

namespace {

struct Job {
    spi_graph graph;
    spi_fault *faults;
};

template <typename Visit>
DEVICE_INLINE void for_each_edge(const spi_graph &graph, int64_t query, Visit visit) {
    for (int64_t j = 0; j < graph.k; j++) {
        const int64_t row = read_number(graph.index, graph.index_dtype, query * graph.k + j);
        if (row >= 0)
            visit(row);
    }
}

__global__ void count_edges(spi_graph graph) {
    if (item_number() >= graph.queries)
        return;
    int64_t count = 0;
    for_each_edge(graph, item_number(), [&](int64_t) { count++; });
    graph.edges.offsets[item_number() + 1] = count;
}

__global__ void list_edges(const __grid_constant__ Job job) {
    const int64_t query = item_number();
    if (query > job.graph.queries)
        return;
    PairSlots slots(job.graph.edges, query, job.graph.queries);
    if (query < job.graph.queries)
        for_each_edge(job.graph, query, [&](int64_t row) { slots.add(row); });
    slots.finish(job.faults);
}

} // namespace

cudaError_t graph_count(const spi_graph *job, const spi_call *call) {
    RETURN_IF_FAILED(launch_items(count_edges, job->queries, stream_of(call), *job));
    return counts_to_offsets(job->edges.offsets, job->queries, call->workspace, stream_of(call));
}

cudaError_t graph_list(const spi_graph *job, const spi_call *call) {
    return launch_items(list_edges, job->queries + 1, stream_of(call), Job{*job, call->faults});
}

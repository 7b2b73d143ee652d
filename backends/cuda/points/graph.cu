// A thread takes one query's neighbours.
#include "common/pairs.cuh"
#include "common/sorting.h"
#include "spi_points.h"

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

geodet_status points_graph_count(const spi_graph *job, const spi_call *call) {
    return on_device(call, "counting edges", [&](cudaStream_t stream) {
        RETURN_IF_FAILED(launch_items(count_edges, job->queries, stream, *job));
        return counts_to_offsets(job->edges.offsets, job->queries, call->workspace, stream);
    });
}

geodet_status points_graph_list(const spi_graph *job, const spi_call *call) {
    return on_device(call, "listing edges", [&](cudaStream_t stream) {
        return launch_items(list_edges, job->queries + 1, stream, Job{*job, call->faults});
    });
}

int64_t points_graph_workspace_bytes(int64_t queries) {
    return scan_scratch_bytes(queries);
}

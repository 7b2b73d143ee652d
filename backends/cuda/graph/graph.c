#include "graph.h"

#include "../runtime.h"
#include "../sorting.h"
#include "kernels.h"

static geodet_status count(const spi_graph *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "counting edges", graph_count(job, call));
}

static geodet_status list(const spi_graph *job, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "listing edges", graph_list(job, call));
}

const spi_graph_table cuda_graph_table = {scan_scratch_bytes, count, list};

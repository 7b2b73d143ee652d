#include "tree.h"

/* A search keeps trees of its queries there. */
static int64_t workspace_bytes(const spi_clouds *clouds, int64_t query_rows) {
    const int64_t search = trees_bytes(&(spi_clouds){.count = clouds->count, .rows = query_rows});
    const int64_t sampling = OF_TREES(sampling_bytes)(clouds);
    return search > sampling ? search : sampling;
}

const point_method OF_TREES(method) = {.structure_bytes = trees_bytes,
                                       .workspace_bytes = workspace_bytes,
                                       .build = OF_TREES(build),
                                       .farthest = OF_TREES(farthest),
                                       .find_nearest = OF_TREES(find_nearest),
                                       .count = OF_TREES(count),
                                       .list = OF_TREES(list)};

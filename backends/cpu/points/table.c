/* The family in one precision. */
#include "points.h"
#include "tree.h"

/* A search keeps trees of its queries there. */
static int64_t workspace_bytes(const spi_clouds *clouds, int64_t query_rows) {
    const int64_t search = trees_bytes(&(spi_clouds){.count = clouds->count, .rows = query_rows});
    const int64_t sampling = TYPED(farthest_workspace_bytes)(clouds);
    return search > sampling ? search : sampling;
}

const spi_points_table TYPED(points_table) = {trees_bytes, workspace_bytes, TYPED(trees_build),
                                              TYPED(trees_search), TYPED(trees_farthest)};

#include "polygons.h"

#include "graph/pairs.h"
#include "grid.h"

static int64_t workspace_bytes(const spi_polygons *polygons) {
    const int64_t building = grid_workspace_bytes(polygons);
    const int64_t measuring = measure_workspace_bytes(polygons);
    return building > measuring ? building : measuring;
}

const spi_polygons_table cpu_polygons_table = {
    .structure_bytes = grid_bytes,
    .workspace_bytes = workspace_bytes,
    .measure = measure_polygons,
    .build = grid_build,
    .count_workspace_bytes = offsets_workspace_bytes,
    .label = join_label,
    .count = join_count,
    .list = join_list,
    .census_workspace_bytes = census_workspace_bytes,
    .census = quadtree_census,
    .label_leaves = quadtree_label,
};

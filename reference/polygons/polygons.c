#include "polygons.h"

#include "pairs.h"

static int64_t no_bytes(const spi_polygons *polygons) {
    (void)polygons;
    return 0;
}

static geodet_status build_nothing(const spi_polygons *polygons, void *structure, bool *crowded,
                                   const spi_call *call) {
    (void)polygons;
    (void)structure;
    *crowded = false;
    (void)call;
    return GEODET_OK;
}

const spi_polygons_table reference_polygons_table = {
    .structure_bytes = no_bytes,
    .workspace_bytes = no_bytes,
    .measure = polygons_measure,
    .build = build_nothing,
    .count_workspace_bytes = pairs_no_workspace,
    .label = polygons_label,
    .count = polygons_count,
    .list = polygons_list,
    .census_workspace_bytes = pairs_no_workspace,
    .census = quadtree_census,
    .label_leaves = quadtree_label,
};

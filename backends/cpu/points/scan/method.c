#include "filter.h"

geodet_status TYPED(scan_choose_kernels)(scan_kernels *kernels, spi_error *error) {
#define KERNELS_OF(path)                                                                           \
    { SCORER_OF(path), &PANEL_KERNELS_OF(path) }
    static const scan_kernels by_path[PATH_COUNT] = {FOR_EACH_PATH(KERNELS_OF)};
    cpu_path path = PATH_PORTABLE;
    SPI_TRY(cpu_path_choose(&path, error));
    *kernels = by_path[path];
    return GEODET_OK;
}

/* Sampling keeps panels of the rows themselves there. */
static int64_t structure_bytes(const spi_clouds *clouds) {
    const int64_t sampling = panels_for(clouds->rows) * panel_bytes(clouds->dims);
    return sampling > filter_bytes(clouds) ? sampling : filter_bytes(clouds);
}

static int64_t workspace_bytes(const spi_clouds *clouds, int64_t query_rows) {
    (void)query_rows;
    return TYPED(scan_sampling_bytes)(clouds);
}

const point_method TYPED(scan_method) = {.structure_bytes = structure_bytes,
                                         .workspace_bytes = workspace_bytes,
                                         .build = TYPED(scan_build),
                                         .farthest = TYPED(scan_farthest),
                                         .find_nearest = TYPED(scan_find_nearest),
                                         .count = TYPED(scan_count),
                                         .list = TYPED(scan_list)};

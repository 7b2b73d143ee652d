#include "device.h"
#include "graph/graph.h"
#include "grouping/grouping.h"
#include "pixels/pixels.h"
#include "points/points.h"
#include "polygons/polygons.h"
#include "ranks/ranks.h"
#include "segments/segments.h"
#include "sphere/sphere.h"
#include "spi_backend.h"

const spi_backend *geodet_backend_entry(void) {
    static const spi_backend backend = {
        .version = SPI_VERSION,
        .description = "CUDA " GEODET_TOOLKIT_VERSION ", cuFFT",
        .device = &cuda_device_table,
        .sphere = &cuda_sphere_table,
        .pixels = &cuda_pixels_table,
        .ranks = &cuda_ranks_table,
        .points = &cuda_points_table,
        .graph = &cuda_graph_table,
        .grouping = &cuda_grouping_table,
        .polygons = &cuda_polygons_table,
        .segments = &cuda_segments_table,
    };
    return &backend;
}

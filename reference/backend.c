#include "graph/graph.h"
#include "grouping/grouping.h"
#include "pixels/pixels.h"
#include "points/points.h"
#include "polygons/polygons.h"
#include "ranks/ranks.h"
#include "segments/segments.h"
#include "sphere/sphere.h"
#include "spi_backend.h"

static const spi_sphere_table sphere = {
    .widens = true,
    .create = sphere_create,
    .destroy = sphere_destroy,
    .plan_bytes = sphere_plan_bytes,
    .workspace_bytes = sphere_workspace_bytes,
    .synthesis = sphere_synthesis,
    .adjoint = sphere_adjoint,
    .combine = sphere_combine,
    .spectrum = sphere_spectrum,
    .filter = sphere_filter,
    .random = sphere_random,
};

const spi_backend *geodet_backend_entry(void) {
    static const spi_backend backend = {.version = SPI_VERSION,
                                        .description = "FFTW and OpenMP, on the host",
                                        .sphere = &sphere,
                                        .pixels = &reference_pixels_table,
                                        .ranks = &reference_ranks_table,
                                        .points = &reference_points_table,
                                        .graph = &reference_graph_table,
                                        .grouping = &reference_grouping_table,
                                        .polygons = &reference_polygons_table,
                                        .segments = &reference_segments_table};
    return &backend;
}

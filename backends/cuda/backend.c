#include "runtime/device.h"
#include "spi_backend.h"

static const spi_sphere_table sphere = {.exchange_size = sphere_exchange_size,
                                        .iterated_workspace_bytes = sphere_iterated_workspace_bytes,
                                        .iterated_synthesis = sphere_iterated_synthesis,
                                        .iterated_adjoint = sphere_iterated_adjoint,
                                        SPI_SPHERE_SLOTS(SPI_FILL)};
static const spi_pixels_table pixels = {.pad_workspace_bytes = pixels_pad_workspace_bytes,
                                        SPI_PIXELS_SLOTS(SPI_FILL)};
static const spi_ranks_table ranks = {.prepare = ranks_prepare, SPI_RANKS_SLOTS(SPI_FILL)};
static const spi_points_table points = {SPI_POINTS_SLOTS(SPI_FILL)};
static const spi_grouping_table grouping = {SPI_GROUPING_SLOTS(SPI_FILL)};
static const spi_segments_table segments = {SPI_SEGMENTS_SLOTS(SPI_FILL)};
static const spi_polygons_table polygons = {.find_not_finite = polygons_find_not_finite,
                                            SPI_POLYGONS_SLOTS(SPI_FILL)};

const spi_backend *geodet_backend_entry(void) {
    static const spi_backend backend = {.version = SPI_VERSION,
                                        .description = "CUDA " GEODET_TOOLKIT_VERSION ", cuFFT",
                                        .device = &cuda_device_table,
                                        SPI_FAMILIES(SPI_EACH_FAMILY)};
    return &backend;
}

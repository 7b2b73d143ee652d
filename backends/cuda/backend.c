#include "device.h"
#include "points/points.h"
#include "ranks/ranks.h"
#include "sphere/sphere.h"
#include "spi_backend.h"

const spi_backend *geodet_backend_entry(void) {
    static const spi_backend backend = {
        .version = SPI_VERSION,
        .description = "CUDA " GEODET_TOOLKIT_VERSION ", cuFFT",
        .device = &cuda_device_table,
        .sphere = &cuda_sphere_table,
        .ranks = &cuda_ranks_table,
        .points = &cuda_points_table,
    };
    return &backend;
}

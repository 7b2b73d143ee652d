#include "points/points.h"
#include "spi_backend.h"

const spi_backend *geodet_backend_entry(void) {
    static const spi_backend backend = {.version = SPI_VERSION,
                                        .description = "k-d trees and OpenMP, on the host",
                                        .points = &cpu_points_table};
    return &backend;
}

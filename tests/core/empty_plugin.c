/* A back end with no operations. */
#include "spi_backend.h"

const spi_backend *geodet_backend_entry(void) {
    static const spi_backend backend = {.version = SPI_VERSION + VERSIONS_AHEAD,
                                        .description = "nothing"};
    return &backend;
}

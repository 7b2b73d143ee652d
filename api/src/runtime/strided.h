/* Rows with gaps between them. */
#pragma once

#include "place.h"
#include "spi_ranks.h"

static inline int64_t tile_elements(const spi_tile *tile) {
    return tile->rows * tile->columns;
}

static inline bool tile_is_contiguous(const spi_tile *tile) {
    return tile->row_stride == tile->columns;
}

/* From the first element to past the last. */
static inline int64_t tile_span(const spi_tile *tile) {
    return tile_elements(tile) ? (tile->rows - 1) * tile->row_stride + tile->columns : 0;
}

static inline spi_tile tile_packed(const spi_tile *like, void *data) {
    return (spi_tile){data, like->rows, like->columns, like->columns};
}

/* As place_copy, for tiles of one shape. */
geodet_status tile_copy(const place *to, const spi_tile *destination, const place *from,
                        const spi_tile *source, int64_t size);

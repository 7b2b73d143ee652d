#include "strided.h"

geodet_status tile_copy(const place *to, const spi_tile *destination, const place *from,
                        const spi_tile *source, int64_t size) {
    if (tile_elements(source) == 0 ||
        (tile_is_contiguous(source) && tile_is_contiguous(destination)))
        return place_copy(to, destination->data, from, source->data, tile_elements(source) * size);
    const place *mover = from->call.device == GEODET_HOST ? to : from;
    const spi_rows rows = {.destination = destination->data,
                           .destination_pitch = destination->row_stride * size,
                           .source = source->data,
                           .source_pitch = source->row_stride * size,
                           .width = source->columns * size,
                           .count = source->rows};
    return mover->table->copy_rows(&rows, &mover->call);
}

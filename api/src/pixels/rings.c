#include "rings.h"

#include "runtime/call.h"

geodet_status rings_add_operand(operation *op, const geodet_grid *grid, const geodet_call *options,
                                spi_error *error) {
    geodet_call call;
    SPI_TRY(call_read(options, &call, error));
    /* The stream belongs to the GPU of any array. */
    int32_t device = GEODET_HOST;
    for (int i = 0; i < op->count && device == GEODET_HOST; i++)
        device = op->operands[i].array->device;
    place home;
    SPI_TRY(place_open(device, call.stream, &home, error));
    const geodet_array *rings = NULL;
    SPI_TRY(grid_rings_at(grid, &home, &rings));
    return operation_add(op, "the grid's rings", rings, error);
}

/* A grid's table of rings, as an operand. */
#pragma once

#include "dispatch/operation.h"
#include "sphere/grid.h"

/* Adds it after the others, on their GPU if they have one. grid_as_latlon reads its data. */
geodet_status rings_add_operand(operation *op, const geodet_grid *grid, const geodet_call *options,
                                spi_error *error);

#ifndef GEODET_REFERENCE_PIXELS_H
#define GEODET_REFERENCE_PIXELS_H

#include "spi_pixels.h"

extern const spi_pixels_table reference_pixels_table;

geodet_status pixels_reorder(const spi_pixel_move *job, const spi_call *call);
geodet_status pixels_resize(const spi_pixel_move *job, const spi_call *call);
geodet_status pixels_centres(const spi_directions *job, const spi_call *call);
geodet_status pixels_locate(const spi_directions *job, const spi_call *call);
geodet_status pixels_latlon_centres(const spi_directions *job, const spi_call *call);
geodet_status pixels_latlon_locate(const spi_directions *job, const spi_call *call);

#endif

#ifndef GEODET_CPU_PIXELS_H
#define GEODET_CPU_PIXELS_H

#include "spi_pixels.h"

extern const spi_pixels_table cpu_pixels_table;

geodet_status cpu_reorder(const spi_pixel_move *job, const spi_call *call);
geodet_status cpu_resize(const spi_pixel_move *job, const spi_call *call);
geodet_status cpu_centres(const spi_directions *job, const spi_call *call);
geodet_status cpu_locate(const spi_directions *job, const spi_call *call);
geodet_status cpu_latlon_centres(const spi_directions *job, const spi_call *call);
geodet_status cpu_latlon_locate(const spi_directions *job, const spi_call *call);

#endif

#include "pixels.h"

const spi_pixels_table reference_pixels_table = {pixels_reorder,        pixels_resize,
                                                 pixels_centres,        pixels_locate,
                                                 pixels_latlon_centres, pixels_latlon_locate};

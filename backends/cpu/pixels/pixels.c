#include "pixels.h"

const spi_pixels_table cpu_pixels_table = {.reorder = cpu_reorder,
                                           .resize = cpu_resize,
                                           .centres = cpu_centres,
                                           .locate = cpu_locate,
                                           .latlon_centres = cpu_latlon_centres,
                                           .latlon_locate = cpu_latlon_locate};

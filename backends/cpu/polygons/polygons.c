#include "polygons.h"

const spi_polygons_table cpu_polygons_table = {0};

#include "polygons.h"

const spi_polygons_table reference_polygons_table = {0};

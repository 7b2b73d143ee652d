#include "polygons.h"

const spi_polygons_table cuda_polygons_table = {0};

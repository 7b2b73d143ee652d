#include "segments.h"

const spi_segments_table cpu_segments_table = {0};

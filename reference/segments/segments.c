#include "segments.h"

const spi_segments_table reference_segments_table = {0};

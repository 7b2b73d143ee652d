#include "segments.h"

const spi_segments_table cuda_segments_table = {0};

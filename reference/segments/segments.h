#ifndef GEODET_REFERENCE_SEGMENTS_H
#define GEODET_REFERENCE_SEGMENTS_H

#include "spi_segments.h"

extern const spi_segments_table reference_segments_table;

#endif

#ifndef GEODET_CPU_SEGMENTS_H
#define GEODET_CPU_SEGMENTS_H

#include "spi_segments.h"

extern const spi_segments_table cpu_segments_table;

#endif

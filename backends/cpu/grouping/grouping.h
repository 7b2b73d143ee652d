#ifndef GEODET_CPU_GROUPING_H
#define GEODET_CPU_GROUPING_H

#include "spi_grouping.h"

extern const spi_grouping_table cpu_grouping_table;

#endif

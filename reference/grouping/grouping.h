#ifndef GEODET_REFERENCE_GROUPING_H
#define GEODET_REFERENCE_GROUPING_H

#include "spi_grouping.h"

extern const spi_grouping_table reference_grouping_table;

#endif

/* The definition of a tile reduction's arithmetic. */
#ifndef GEODET_REFERENCE_RANKS_H
#define GEODET_REFERENCE_RANKS_H

#include "spi_ranks.h"

extern const spi_ranks_table reference_ranks_table;

#endif

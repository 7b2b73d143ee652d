/* The arithmetic of a tile reduction on a GPU. */
#ifndef GEODET_CUDA_RANKS_H
#define GEODET_CUDA_RANKS_H

#include "spi_ranks.h"

extern const spi_ranks_table cuda_ranks_table;

#endif

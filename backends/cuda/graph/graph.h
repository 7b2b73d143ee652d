#ifndef GEODET_CUDA_GRAPH_H
#define GEODET_CUDA_GRAPH_H

#include "spi_pairs.h"

extern const spi_graph_table cuda_graph_table;

#endif

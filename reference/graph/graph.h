#ifndef GEODET_REFERENCE_GRAPH_H
#define GEODET_REFERENCE_GRAPH_H

#include "spi_pairs.h"

extern const spi_graph_table reference_graph_table;

#endif

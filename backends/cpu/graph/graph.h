#ifndef GEODET_CPU_GRAPH_H
#define GEODET_CPU_GRAPH_H

#include "spi_pairs.h"

extern const spi_graph_table cpu_graph_table;

#endif

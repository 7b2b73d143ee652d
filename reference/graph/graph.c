#include "graph.h"

const spi_graph_table reference_graph_table = {0};

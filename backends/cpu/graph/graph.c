#include "graph.h"

const spi_graph_table cpu_graph_table = {0};

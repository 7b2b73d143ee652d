#include "graph.h"

const spi_graph_table cuda_graph_table = {0};

#include "grouping.h"

const spi_grouping_table cpu_grouping_table = {0};

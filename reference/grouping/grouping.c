#include "grouping.h"

const spi_grouping_table reference_grouping_table = {0};

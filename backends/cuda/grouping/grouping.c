#include "grouping.h"

const spi_grouping_table cuda_grouping_table = {0};

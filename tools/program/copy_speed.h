/* The yardstick for work that memory bandwidth limits. */
#ifndef GEODET_TOOLS_COPY_SPEED_H
#define GEODET_TOOLS_COPY_SPEED_H

#include "target.h"

/* The seconds that a copy within the device takes to read and write `traffic` bytes in all. */
geodet_status time_copy(const target *where, int64_t traffic, double *seconds);

#endif

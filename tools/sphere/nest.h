#ifndef GEODET_TOOLS_NEST_H
#define GEODET_TOOLS_NEST_H

#include <stdint.h>

/* The RING index of a NEST pixel. nside is a power of two. */
int64_t ring_of_nest(int64_t nside, int64_t pixel);

#endif

/* How fast a device moves memory and does arithmetic: what `bench` works out its floors from. */
#pragma once

#include "support/target.h"

/* The seconds that a copy within the device takes to read and write `traffic` bytes in all. */
geodet_status time_copy(const target *where, int64_t traffic, double *seconds);

/* Multiply-adds a second: from a GPU's properties, or measured on all of the host's threads. */
double arithmetic_rate(const target *where, geodet_dtype precision);

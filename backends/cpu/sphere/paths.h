/* Which instructions a plan uses. */
#pragma once

#include "plan.h"

/* Sets the plan's stages: those that GEODET_CPU_PATH names, or the best that can run. */
geodet_status path_choose(harmonic_plan *plan, spi_error *error);

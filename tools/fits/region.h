/* The part of the sky that a gamma-ray map covers, which HPX_REG describes. */
#pragma once

#include "fits.h"

/* Its pixels, ascending in the file's order; all of them if there is no such keyword. `pixels` has
 * room for the whole sky. */
fits_status list_region(const map_file *file, int64_t *pixels, int64_t *count, fits_cause *cause);

/* The bands of a gamma-ray sky map, such as its energies, which another table lists. */
#pragma once

#include "fits.h"

/* Whether the current HDU has that name, or for "" one of the usual ones. */
bool is_table_of_bands(const map_file *file, const char *name);

/* Sets the band, and its nside if the list has one. `wanted` is as map_request's column: CHANNEL0
 * and 1 are both the first band. */
fits_status choose_band(map_file *file, const char *wanted, fits_cause *cause);

fits_status check_bands_share_nside(const map_file *file, fits_cause *cause);

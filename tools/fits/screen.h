/* Reads an extension's header before CFITSIO does, which trusts what one claims. */
#pragma once

#include "fits.h"

bool fits_starts_extension(int descriptor, int64_t at);

/* Fails if an extension starts at that byte and CFITSIO could not read it safely. */
fits_status fits_screen_header(const char *path, int descriptor, int64_t start, fits_cause *cause);

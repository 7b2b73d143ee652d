/* HEALPix's mark for a missing pixel, which would swamp any sum that took it for a value. */
#pragma once

#include "runtime/error.h"

#include <stdbool.h>

/* Whether a sum of pixels is so large that one of them may be UNSEEN. Asking this of a result
 * spares nearly every call a pass over its maps. */
bool unseen_may_be_in(double sum);

/* The same, of any pixel of host maps. */
bool unseen_may_be_among(const geodet_array *sums);

/* Fails if host maps hold UNSEEN in a pixel that the mask, which may be null, keeps. */
geodet_status unseen_refuse(const geodet_array *maps, const geodet_array *mask, const char *remedy,
                            spi_error *error);

/* For a host result that was written before UNSEEN was found. */
void unseen_spoil(const geodet_array *result);

/* Finding a file's maps. */
#pragma once

#include "fits.h"

/* Describes one map of the current table. `file` has its path and source. */
fits_status describe_map(map_file *file, const map_request *request, fits_cause *cause);

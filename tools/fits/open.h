/* Finding a file's maps. */
#ifndef GEODET_TOOLS_FITS_OPEN_H
#define GEODET_TOOLS_FITS_OPEN_H

#include "fits.h"

/* Describes one map of the current table. `file` has its path and source. */
fits_status describe_map(map_file *file, const map_request *request, fits_cause *cause);

#endif

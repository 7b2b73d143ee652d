/* Which tables are maps, and how their rows lie on the sky. It follows HEALPix's "FITS file format
 * specifications", and the HEALPix sky maps of "Data formats for gamma-ray astronomy". */
#pragma once

#include "fits.h"

typedef enum map_evidence {
    EVIDENCE_NONE,
    EVIDENCE_SHAPE, /* it has pixel numbers, or as many values as a map has */
    EVIDENCE_HEADER /* PIXTYPE or ORDERING; if those are the primary header's, the shape too */
} map_evidence;

/* That the current HDU is a map. */
map_evidence evidence_of_map(const map_file *file);

/* From the current table's headers: the order, the indexing and its columns, and the frame. */
fits_status read_layout(map_file *file, const map_request *request, fits_cause *cause);

/* Then takes that column as the map's, makes its data readable, and settles nside. */
fits_status use_column(map_file *file, int column, const map_request *request, fits_cause *cause);

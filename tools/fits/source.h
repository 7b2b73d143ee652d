/* The bytes of a FITS file, plain or gzipped, opened with CFITSIO.
 *
 * CFITSIO would unpack a gzip file whole, whatever that takes. Here only its start is unpacked
 * until the header has been accepted, and then no more than the header accounts for. */
#pragma once

#include "fits.h"

#include <fitsio.h>

typedef struct fits_source fits_source;

/* Only headers can be read yet. */
fits_status source_open(const char *path, fits_source **source, fits_cause *cause);

/* At the current header and data unit (HDU). It is valid until source_load. */
fitsfile *source_fits(const fits_source *source);

/* Makes that HDU the current one, counting from 1, if the readable part of the file has it. */
fits_status source_seek(fits_source *source, int hdu, bool *found, fits_cause *cause);

/* The same for one that was found before. */
fits_status source_return(fits_source *source, int hdu, fits_cause *cause);

/* The failure for a file in which seeking found no table. */
fits_status source_lacks_table(const fits_source *source, fits_cause *cause);

/* Makes the rest readable. The current HDU's data must all be there. */
fits_status source_load(fits_source *source, fits_cause *cause);

/* So must that of every HDU, before the whole file is copied. */
fits_status source_check_all(fits_source *source, int *hdus, fits_cause *cause);

/* The source then needs one more close. */
fits_source *source_share(fits_source *source);

/* Null is allowed. */
void source_close(fits_source *source);

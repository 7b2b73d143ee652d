/* A file that is built in memory, so that CFITSIO never sees its name. */
#pragma once

#include "fits.h"

#include <fitsio.h>

/* CFITSIO does nothing once `status` is set, so it is looked at only in the end. It keeps pointers
 * to the first two fields. */
typedef struct fits_draft {
    void *memory;
    size_t capacity;
    fitsfile *fits;
    int status;
} fits_draft;

/* A thread has one draft at a time. After a success, draft_finish must follow. */
fits_status draft_begin(fits_draft *draft, fits_cause *cause);

/* Writes it out unless `so_far` or CFITSIO's status is a failure, and frees it. */
fits_status draft_finish(fits_draft *draft, fits_status so_far, FILE *out, fits_cause *cause);

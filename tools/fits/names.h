/* What the names of columns and coordinate systems mean. */
#pragma once

#include "fits.h"

typedef enum column_meaning {
    MEANS_UNKNOWN,
    MEANS_I,
    MEANS_Q,
    MEANS_U,
    MEANS_OTHER,     /* a map, but no Stokes parameter: reddening, a mask, an energy band */
    MEANS_ANCILLARY, /* counts, noise or coordinates, which go with a map */
    MEANS_PIXEL,     /* if the column holds integers, as for the next */
    MEANS_UNIQ
} column_meaning;

column_meaning meaning_of(const char *name);

/* Whether two names differ only in the Stokes parameter, as I_STOKES_INP and Q_STOKES_INP do. */
bool same_stokes_set(const char *first, const char *second);

/* "Galactic", "ecliptic" or "equatorial"; "" for a word that names none; else the word itself. */
const char *frame_of(const char *coordinates);

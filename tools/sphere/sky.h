/* Maps read from files and made ready for analysis. */
#pragma once

#include "dipole.h"
#include "map_options.h"

#include <geodet/core.h>

enum { MOST_SKIES = 2, MOST_MAPS = MOST_SKIES * STOKES };

typedef enum removal {
    REMOVE_NOTHING,
    REMOVE_MONOPOLE,
    REMOVE_DIPOLE /* and the monopole */
} removal;

typedef struct sky {
    geodet_array maps; /* float64 on the host, of shape [count, pixels] */
    geodet_array keep; /* bool, likewise */
    bool masked;       /* some pixel is not kept */
    int64_t kept[MOST_MAPS];
    double removed[MOST_MAPS][DIPOLE_TERMS];
} sky;

/* Reads and closes the files, which have one nside. `mask` may be null, or of that nside times a
 * power of two. Nothing is removed from Q and U. Dies on failure. */
sky sky_read(map_file *files, int count, map_file *mask, removal low_orders);

void sky_free(sky *loaded);

/* Maps read from files and made ready for analysis. */
#pragma once

#include "map_options.h"

#include <geodet/core.h>

enum { MOST_SKIES = 2, MOST_MAPS = MOST_SKIES * STOKES };

typedef struct sky {
    geodet_array maps; /* float64 on the host, of shape [count, pixels] */
    geodet_array keep; /* bool, likewise */
    bool masked;       /* some pixel is not kept */
    int64_t kept[MOST_MAPS];
    double monopole[MOST_MAPS]; /* what was removed */
} sky;

/* Reads and closes the files, which have one nside. `mask` may be null. Q and U have no monopole.
 * Dies on failure. */
sky sky_read(map_file *files, int count, map_file *mask, bool remove_monopole);

void sky_free(sky *loaded);

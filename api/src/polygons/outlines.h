/* A caller's polygons, checked. */
#pragma once

#include "plane.h"

typedef struct outlines {
    engine engine;
    number_lists lists; /* owns the offsets and the growth */
    spi_polygons polygons;
    void *tree_memory; /* where the back end runs */
} outlines;

/* Fills a zeroed struct, which must then be freed whether or not it succeeds. `grow` may be
 * null. `home` receives the vertices' device with the caller's stream. */
geodet_status outlines_read(const geodet_context *context, const geodet_polygons *given,
                            const geodet_array *grow, const geodet_call *call, outlines *read,
                            place *home, spi_error *error);
void outlines_free(outlines *read);

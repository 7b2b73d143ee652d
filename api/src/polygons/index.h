/* A search structure over polygons. */
#ifndef GEODET_SRC_POLYGONS_INDEX_H
#define GEODET_SRC_POLYGONS_INDEX_H

#include "outlines.h"

struct geodet_polygon_index {
    geodet_context *context;
    outlines outlines;
    geodet_array vertices; /* a copy, on the device of the caller's */
    void *structure;       /* where the back end runs */
};

#endif

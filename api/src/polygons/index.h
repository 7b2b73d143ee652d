/* A search structure over polygons. */
#pragma once

#include "outlines.h"

struct geodet_polygon_index {
    geodet_context *context;
    outlines outlines;
    geodet_array vertices; /* a copy, on the device of the caller's */
    void *structure;       /* where the back end runs */
};

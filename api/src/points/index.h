/* A search structure that outlives a call. */
#pragma once

#include "clouds.h"

struct geodet_point_index {
    geodet_context *context;
    engine engine;
    geodet_array points; /* a copy, on the device of the caller's */
    number_lists lists;  /* owns the offsets */
    spi_clouds clouds;
    void *structure; /* where the back end runs */
};

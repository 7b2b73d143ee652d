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

/* An index for one call, with no structure, which borrows the caller's points and owns nothing. */
geodet_status index_describe_unbuilt(geodet_context *context, number_lists *lists,
                                     const geodet_clouds *clouds, geodet_point_index *unbuilt,
                                     spi_error *error);

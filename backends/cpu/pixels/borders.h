/* What a padded face takes from other faces, and what the gradient gives back. */
#pragma once

#include "spi_pixels.h"

/* One term of one pixel of an output face. A pixel's terms are neighbours in the list, in the order
 * in which they are added. */
typedef struct border_term {
    int32_t to;   /* the pixel within the face */
    int32_t from; /* within the input's face */
    int16_t face; /* of the input */
    bool halved;
    bool last; /* of this pixel */
} border_term;

/* The terms of all the output pixels that are more than copies of their own place, in the order of
 * memory. Face f has those from starts[f] up to starts[f + 1]. */
typedef struct border_list {
    border_term *terms; /* the caller frees it */
    int64_t starts[13];
} border_list;

geodet_status borders_list(const spi_padding *job, border_list *list, spi_error *error);

/* Pixel orders and directions on the host, whatever back end the transforms use. Each function dies
 * on failure. */
#ifndef GEODET_TOOLS_ORDERS_H
#define GEODET_TOOLS_ORDERS_H

#include <geodet/geodet.h>

#include <stdbool.h>

/* In place, between RING and NEST. */
void change_order(void *elements, int64_t element_bytes, int64_t nside, bool to_nested);

/* The same for `count` pixel numbers. */
void renumber_pixels(int64_t *pixels, int64_t count, int64_t nside, bool to_nested);

/* The RING pixels of `count` pairs of colatitude and longitude; -1 for no direction. */
void locate_pixels(const double *angles, int64_t count, int64_t nside, int64_t *pixels);

#endif

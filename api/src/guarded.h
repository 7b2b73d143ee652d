/* Memory between two guard bands, on any device. */
#ifndef GEODET_SRC_GUARDED_H
#define GEODET_SRC_GUARDED_H

#include "place.h"

typedef struct guarded {
    char *block;
    char *data;
    int64_t bytes;
} guarded;

/* A poison is four bytes, repeated. It reads as NaN in float32 and in float64. */
typedef uint32_t poison;

/* `data` gets the alignment of `like`, so that a kernel takes the path that it would have taken.
 * Release `block`. */
geodet_status guarded_allocate(const place *at, int64_t bytes, const void *like, const char *name,
                               guarded *memory);

/* The same in stream order; release `block` with place_release_queued. */
geodet_status guarded_allocate_queued(const place *at, int64_t bytes, const void *like,
                                      const char *name, guarded *memory);

/* Fills the bands and all between them. */
geodet_status guarded_poison(const place *at, const guarded *memory, poison fill);

/* Whether both bands still hold the poison. */
geodet_status guarded_is_intact(const place *at, const guarded *memory, poison fill, bool *intact);

/* Whether `data` equals host memory. */
geodet_status guarded_holds(const place *at, const guarded *memory, const void *expected,
                            bool *same);

#endif

/* Memory between two guard bands, on any device. */
#pragma once

#include "runtime/place.h"

typedef struct guarded {
    char *block;
    char *data;
    int64_t bytes;
} guarded;

/* A poison is four bytes, repeated. numbers.h has the two. */
typedef uint32_t poison;

/* `data` gets the alignment of `like`, so that a kernel takes the path that it would have taken.
 * Release `block`, in stream order if it is `queued`. */
geodet_status guarded_allocate(const place *at, int64_t bytes, const void *like, const char *name,
                               bool queued, guarded *memory);

/* Fills the bands and all between them. */
geodet_status guarded_poison(const place *at, const guarded *memory, poison fill);

/* Whether both bands still hold the poison. */
geodet_status guarded_is_intact(const place *at, const guarded *memory, poison fill, bool *intact);

/* For a host copy of the bytes that lie `offset` past `data`. */
bool holds_poison(const char *data, int64_t bytes, poison fill, int64_t offset);

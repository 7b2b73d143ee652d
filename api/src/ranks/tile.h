/* Tiles: checking a descriptor, overlap, and parts of one. */
#pragma once

#include "runtime/sizes.h"
#include "runtime/strided.h"

/* "tiles[i]", for messages. */
typedef struct tile_label {
    char text[32];
} tile_label;

tile_label tile_name(int64_t index);

geodet_status reduction_check(geodet_reduction reduction, spi_error *error);
const char *reduction_name(geodet_reduction reduction);

/* Checks the dtype, device and shape. The tile comes out packed, with no data. */
geodet_status tile_measure(const geodet_tile *given, const char *name, spi_tile *tile,
                           spi_error *error);

/* What a call's tiles share. */
typedef struct tile_kind {
    geodet_dtype dtype;
    int32_t device;
} tile_kind;

geodet_status tile_expect_kind(const geodet_tile *given, const char *name, tile_kind kind,
                               spi_error *error);

/* Checks all of a tile that should be of that kind, on the device of `home`, and shaped like
 * `like`. A tile of one row comes out contiguous. */
geodet_status tile_read(const geodet_tile *given, const char *name, geodet_dtype dtype,
                        const spi_tile *like, const place *home, spi_tile *tile);

bool tiles_are_same(const spi_tile *a, const spi_tile *b);

/* Whether they share an element of `size` bytes. Interleaved rows do not. */
bool tiles_overlap(const spi_tile *a, const spi_tile *b, int64_t size);
bool tile_overlaps_bytes(const spi_tile *tile, int64_t size, void *data, int64_t bytes);

/* Elements that follow each other, counted along the rows. */
typedef struct stretch {
    int64_t first;
    int64_t count;
} stretch;

/* Applies a back end's entry between a stretch of `tile` and `flat`, which holds just that stretch
 * in elements of `flat_dtype`. `job` has all but its tiles. */
typedef enum direction { TO_FLAT, FROM_FLAT } direction;

geodet_status tile_move(geodet_status (*entry)(const spi_tile_move *, const spi_call *),
                        spi_tile_move job, const spi_tile *tile, stretch part, direction way,
                        void *flat, geodet_dtype flat_dtype, const spi_call *call);

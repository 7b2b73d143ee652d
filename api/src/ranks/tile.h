/* Tiles: checking a descriptor, overlap, parts of one, and copies between devices. */
#ifndef GEODET_SRC_RANKS_TILE_H
#define GEODET_SRC_RANKS_TILE_H

#include "place.h"
#include "spi_ranks.h"

static inline int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t most(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t divide_up(int64_t a, int64_t b) {
    return a / b + (a % b != 0);
}

static inline int64_t tile_elements(const spi_tile *tile) {
    return tile->rows * tile->columns;
}

static inline bool tile_is_contiguous(const spi_tile *tile) {
    return tile->row_stride == tile->columns;
}

/* From the first element to past the last. */
static inline int64_t tile_span(const spi_tile *tile) {
    return tile_elements(tile) ? (tile->rows - 1) * tile->row_stride + tile->columns : 0;
}

static inline spi_tile tile_packed(const spi_tile *like, void *data) {
    return (spi_tile){data, like->rows, like->columns, like->columns};
}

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

/* As place_copy, for tiles of one shape. */
geodet_status tile_copy(const place *to, const spi_tile *destination, const place *from,
                        const spi_tile *source, int64_t size);

#endif

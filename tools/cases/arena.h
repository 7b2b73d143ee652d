/* Device memory between guard bands, filled with a background so that any stray write shows. An
 * arena only grows, so a run of cases touches few new pages. Offsets count bytes from its data. */
#pragma once

#include "support/target.h"

enum { ARENA_GUARD = 4096 };

typedef struct arena {
    geodet_array device; /* bytes, with the bands */
    geodet_array host;   /* a mirror of them, or the same memory */
    int64_t capacity;
    int64_t bytes;
    void *stream;
    _Alignas(8) char background[ARENA_GUARD];
} arena;

/* Rows of bytes. */
typedef struct arena_window {
    int64_t offset;
    int64_t stride;
    int64_t rows;
    int64_t row_bytes;
} arena_window;

/* What geodet_array_fill gives for a fill that does not vary by position. */
typedef struct arena_paint {
    geodet_dtype dtype;
    geodet_fill fill;
    int32_t rank;
} arena_paint;

/* The poison of run 0 or 1. */
arena_paint arena_poison(int run);

/* Sizes a zeroed or used arena, and paints its mirror. */
geodet_status arena_reset(arena *memory, const target *where, int64_t bytes, arena_paint paint);

void arena_free(arena *memory);

/* On the device. */
char *arena_data(const arena *memory);

geodet_status arena_upload(const arena *memory);
geodet_status arena_download(const arena *memory);

/* The rest work on the mirror. Outside it, a window's rows lie end to end. */

void arena_paste(const arena *memory, arena_window window, const void *rows);

/* Both leave the background in the window's place. */
void arena_cut(const arena *memory, arena_window window, void *rows);
bool arena_cut_equals(const arena *memory, arena_window window, const void *rows);

/* Moves `offset` on to the next byte that is not the background. Start it at -ARENA_GUARD. */
bool arena_next_stray(const arena *memory, int64_t *offset);

bool arena_is_blank(const arena *memory);

/* Downloads, and tells whether both bands are as they were. */
geodet_status arena_guards_hold(const arena *memory, bool *hold);

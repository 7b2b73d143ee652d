#include "arena.h"

#include "support/cli.h"

#include <string.h>

static char *mirror(const arena *memory) {
    return (char *)memory->host.data + ARENA_GUARD;
}

static int64_t phase(int64_t offset) {
    return (offset + ARENA_GUARD) % ARENA_GUARD;
}

/* Bytes from `offset` to the end of the range or of the background's period. */
static int64_t stretch(int64_t offset, int64_t end) {
    const int64_t period = ARENA_GUARD - phase(offset);
    return end - offset < period ? end - offset : period;
}

static void repaint(const arena *memory, int64_t offset, int64_t end) {
    for (; offset < end; offset += stretch(offset, end))
        memcpy(mirror(memory) + offset, memory->background + phase(offset),
               (size_t)stretch(offset, end));
}

arena_paint arena_poison(int run) {
    return (arena_paint){GEODET_INT64, run ? GEODET_FILL_SECOND_POISON : GEODET_FILL_FIRST_POISON,
                         0};
}

void arena_free(arena *memory) {
    if (memory->host.data && memory->host.data != memory->device.data)
        geodet_array_free(&memory->host);
    if (memory->device.data)
        geodet_array_free(&memory->device);
    *memory = (arena){0};
}

geodet_status arena_reset(arena *memory, const target *where, int64_t bytes, arena_paint paint) {
    const int64_t total = bytes + 2 * (int64_t)ARENA_GUARD;
    if (total > memory->capacity) {
        arena_free(memory);
        memory->device = (geodet_array){NULL, GEODET_BOOL, where->device, 1, {total}};
        TRY(geodet_array_allocate(&memory->device));
        memory->host = memory->device;
        memory->host.device = GEODET_HOST;
        if (where->device != GEODET_HOST)
            TRY(geodet_array_allocate(&memory->host));
        memory->capacity = total;
    }
    memory->host.shape[0] = memory->device.shape[0] = total;
    memory->bytes = bytes;
    memory->stream = where->stream;
    const geodet_array period = {memory->background,
                                 paint.dtype,
                                 GEODET_HOST,
                                 1,
                                 {ARENA_GUARD / geodet_dtype_bytes(paint.dtype)}};
    TRY(geodet_array_fill(&period, paint.fill, "", paint.rank));
    repaint(memory, -ARENA_GUARD, bytes + ARENA_GUARD);
    return GEODET_OK;
}

char *arena_data(const arena *memory) {
    return (char *)memory->device.data + ARENA_GUARD;
}

geodet_status arena_upload(const arena *memory) {
    if (memory->device.device == GEODET_HOST)
        return GEODET_OK;
    return geodet_array_copy(&memory->host, &memory->device, memory->stream);
}

geodet_status arena_download(const arena *memory) {
    if (memory->device.device == GEODET_HOST)
        return GEODET_OK;
    return geodet_array_copy(&memory->device, &memory->host, memory->stream);
}

void arena_paste(const arena *memory, arena_window window, const void *rows) {
    for (int64_t row = 0; row < window.rows; row++)
        memcpy(mirror(memory) + window.offset + row * window.stride,
               (const char *)rows + row * window.row_bytes, (size_t)window.row_bytes);
}

void arena_cut(const arena *memory, arena_window window, void *rows) {
    for (int64_t row = 0; row < window.rows; row++) {
        const int64_t offset = window.offset + row * window.stride;
        memcpy((char *)rows + row * window.row_bytes, mirror(memory) + offset,
               (size_t)window.row_bytes);
        repaint(memory, offset, offset + window.row_bytes);
    }
}

bool arena_cut_equals(const arena *memory, arena_window window, const void *rows) {
    bool equal = true;
    for (int64_t row = 0; row < window.rows; row++) {
        const int64_t offset = window.offset + row * window.stride;
        equal = equal && !memcmp((const char *)rows + row * window.row_bytes,
                                 mirror(memory) + offset, (size_t)window.row_bytes);
        repaint(memory, offset, offset + window.row_bytes);
    }
    return equal;
}

bool arena_next_stray(const arena *memory, int64_t *offset) {
    const int64_t end = memory->bytes + ARENA_GUARD;
    for (; *offset < end; *offset += stretch(*offset, end)) {
        if (!memcmp(mirror(memory) + *offset, memory->background + phase(*offset),
                    (size_t)stretch(*offset, end)))
            continue;
        while (mirror(memory)[*offset] == memory->background[phase(*offset)])
            ++*offset;
        return true;
    }
    return false;
}

bool arena_is_blank(const arena *memory) {
    int64_t offset = -ARENA_GUARD;
    return !arena_next_stray(memory, &offset);
}

geodet_status arena_guards_hold(const arena *memory, bool *hold) {
    TRY(arena_download(memory));
    int64_t after = memory->bytes;
    *hold = !memcmp(memory->host.data, memory->background, ARENA_GUARD) &&
            !arena_next_stray(memory, &after);
    return GEODET_OK;
}

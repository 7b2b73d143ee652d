#include "guarded.h"

#include <string.h>

enum { BAND_BYTES = 16384, PIECE_BYTES = 16 << 20 };

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static geodet_status allocate(const place *at, int64_t bytes, const void *like, const char *name,
                              bool queued, guarded *memory) {
    const int64_t lead = BAND_BYTES + (int64_t)((uintptr_t)like % SPI_WORKSPACE_ALIGNMENT);
    void *block = NULL;
    SPI_TRY((queued ? place_allocate_queued : place_allocate)(at, lead + bytes + BAND_BYTES, name,
                                                              &block));
    *memory = (guarded){block, (char *)block + lead, bytes};
    return GEODET_OK;
}

geodet_status guarded_allocate(const place *at, int64_t bytes, const void *like, const char *name,
                               guarded *memory) {
    return allocate(at, bytes, like, name, false, memory);
}

geodet_status guarded_allocate_queued(const place *at, int64_t bytes, const void *like,
                                      const char *name, guarded *memory) {
    return allocate(at, bytes, like, name, true, memory);
}

/* The poison as it lies in a band that starts `offset` bytes from the first. */
static void fill_band(char *band, poison fill, int64_t offset) {
    for (int64_t i = 0; i < BAND_BYTES; i++)
        band[i] = ((const char *)&fill)[(offset + i) % (int64_t)sizeof fill];
}

geodet_status guarded_poison(const place *at, const guarded *memory, poison fill) {
    const place host = place_host(at->call.error);
    char *start = memory->data - BAND_BYTES;
    const int64_t total = BAND_BYTES + memory->bytes + BAND_BYTES;
    char band[BAND_BYTES];
    fill_band(band, fill, 0);
    SPI_TRY(place_copy(at, start, &host, band, BAND_BYTES));
    /* Doubling in place spares a GPU's workspace the trip from the host. */
    for (int64_t done = BAND_BYTES; done < total; done *= 2)
        SPI_TRY(place_copy(at, start + done, at, start, least(done, total - done)));
    return GEODET_OK;
}

static geodet_status equals(const place *at, const char *data, const char *expected, int64_t bytes,
                            bool *same) {
    const place host = place_host(at->call.error);
    void *piece = NULL;
    geodet_status status = place_allocate(&host, least(bytes, PIECE_BYTES), "check mode", &piece);
    *same = true;
    for (int64_t done = 0; done < bytes && status == GEODET_OK && *same; done += PIECE_BYTES) {
        const int64_t length = least(bytes - done, PIECE_BYTES);
        status = place_copy(&host, piece, at, data + done, length);
        *same = status == GEODET_OK && memcmp(piece, expected + done, (size_t)length) == 0;
    }
    place_release(&host, piece);
    return status;
}

geodet_status guarded_is_intact(const place *at, const guarded *memory, poison fill, bool *intact) {
    char band[BAND_BYTES];
    fill_band(band, fill, 0);
    SPI_TRY(equals(at, memory->data - BAND_BYTES, band, BAND_BYTES, intact));
    if (!*intact)
        return GEODET_OK;
    fill_band(band, fill, memory->bytes);
    return equals(at, memory->data + memory->bytes, band, BAND_BYTES, intact);
}

geodet_status guarded_holds(const place *at, const guarded *memory, const void *expected,
                            bool *same) {
    return equals(at, memory->data, expected, memory->bytes, same);
}

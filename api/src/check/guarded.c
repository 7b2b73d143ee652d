#include "guarded.h"

#include "runtime/sizes.h"

enum { BAND_BYTES = 16384 };

geodet_status guarded_allocate(const place *at, int64_t bytes, const void *like, const char *name,
                               bool queued, guarded *memory) {
    const int64_t lead = BAND_BYTES + (int64_t)((uintptr_t)like % SPI_WORKSPACE_ALIGNMENT);
    void *block = NULL;
    SPI_TRY((queued ? place_allocate_queued : place_allocate)(at, lead + bytes + BAND_BYTES, name,
                                                              &block));
    *memory = (guarded){block, (char *)block + lead, bytes};
    return GEODET_OK;
}

bool holds_poison(const char *data, int64_t bytes, poison fill, int64_t offset) {
    for (int64_t i = 0; i < bytes; i++)
        if (data[i] != ((const char *)&fill)[(offset + i) % (int64_t)sizeof fill])
            return false;
    return true;
}

geodet_status guarded_poison(const place *at, const guarded *memory, poison fill) {
    const place host = place_host(at->call.error);
    char *start = memory->data - BAND_BYTES;
    const int64_t total = BAND_BYTES + memory->bytes + BAND_BYTES;
    poison band[BAND_BYTES / sizeof fill];
    for (size_t i = 0; i < sizeof band / sizeof fill; i++)
        band[i] = fill;
    SPI_TRY(place_copy(at, start, &host, band, BAND_BYTES));
    /* Doubling in place spares a GPU's workspace the trip from the host. */
    for (int64_t done = BAND_BYTES; done < total; done *= 2)
        SPI_TRY(place_copy(at, start + done, at, start, least(done, total - done)));
    return GEODET_OK;
}

geodet_status guarded_is_intact(const place *at, const guarded *memory, poison fill, bool *intact) {
    const place host = place_host(at->call.error);
    char band[BAND_BYTES];
    SPI_TRY(place_copy(&host, band, at, memory->data - BAND_BYTES, BAND_BYTES));
    *intact = holds_poison(band, BAND_BYTES, fill, 0);
    SPI_TRY(place_copy(&host, band, at, memory->data + memory->bytes, BAND_BYTES));
    *intact = *intact && holds_poison(band, BAND_BYTES, fill, memory->bytes);
    return GEODET_OK;
}

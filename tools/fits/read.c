/* From a table's rows to a whole sky. */
#include "failure.h"
#include "multi_order.h"
#include "orders.h"
#include "region.h"
#include "source.h"
#include "table.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { CHUNK = 1 << 15 };

typedef struct reading {
    double *sky;
    uint8_t *listed; /* a bit for each pixel */
    int64_t *region;
    int64_t region_pixels;
    double values[CHUNK];
    int64_t pixels[CHUNK];
    int64_t bands[CHUNK];
} reading;

static fits_status place_value(const map_file *file, reading *state, int64_t pixel, double value,
                               fits_cause *cause) {
    if (file->indexing == INDEXING_LOCAL) {
        if (pixel < 0 || pixel >= state->region_pixels)
            return BAD_FILE(cause, file->path,
                            "local pixel number %" PRId64 " is outside a region of %" PRId64
                            " pixels",
                            pixel, state->region_pixels);
        pixel = state->region[pixel];
    }
    FITS_TRY(check_pixel(file, pixel, cause));
    const uint8_t bit = (uint8_t)(1U << pixel % 8);
    if (state->listed[pixel / 8] & bit)
        return BAD_FILE(cause, file->path, "pixel number %" PRId64 " appears twice", pixel);
    state->listed[pixel / 8] |= bit;
    state->sky[pixel] = value;
    return FITS_OK;
}

static fits_status read_chunk(const map_file *file, reading *state, int64_t first, int64_t count,
                              fits_cause *cause) {
    if (file->indexing == INDEXING_IMPLICIT)
        return read_values(file, first, count, state->sky + first, cause);
    FITS_TRY(read_values(file, first, count, state->values, cause));
    FITS_TRY(read_numbers(file, file->pixel_column, first, count, state->pixels, cause));
    if (file->band_column)
        FITS_TRY(read_numbers(file, file->band_column, first, count, state->bands, cause));
    for (int64_t i = 0; i < count; i++)
        if (!file->band_column || state->bands[i] == file->band)
            FITS_TRY(place_value(file, state, state->pixels[i], state->values[i], cause));
    return FITS_OK;
}

static fits_status read_rows(const map_file *file, reading *state, fits_progress *progress,
                             fits_cause *cause) {
    state->listed = calloc((size_t)file->pixels / 8 + 1, 1);
    if (!state->listed)
        return NO_MEMORY(cause, file->path);
    if (file->indexing == INDEXING_SPARSE || file->indexing == INDEXING_LOCAL) {
        state->region = calloc((size_t)file->pixels, sizeof *state->region);
        if (!state->region)
            return NO_MEMORY(cause, file->path);
        FITS_TRY(list_region(file, state->region, &state->region_pixels, cause));
        for (int64_t i = 0; file->indexing == INDEXING_SPARSE && i < state->region_pixels; i++)
            state->sky[state->region[i]] = 0;
    }
    for (int64_t first = 0; first < file->stored_values; first += CHUNK) {
        const int64_t count =
            file->stored_values - first < CHUNK ? file->stored_values - first : CHUNK;
        FITS_TRY(read_chunk(file, state, first, count, cause));
        if (progress)
            progress((double)(first + count) / (double)file->stored_values);
    }
    return FITS_OK;
}

static fits_status read_one_order(const map_file *file, double *values, fits_progress *progress,
                                  fits_cause *cause) {
    reading *state = calloc(1, sizeof *state);
    if (!state)
        return NO_MEMORY(cause, file->path);
    state->sky = values;
    const fits_status status = read_rows(file, state, progress, cause);
    free(state->region);
    free(state->listed);
    free(state);
    return status;
}

fits_status map_file_read(const map_file *file, double *values, fits_progress *progress,
                          fits_cause *cause) {
    FITS_TRY(source_return(file->source, file->hdu, cause));
    FITS_TRY(check_data_sum(file, cause));
    for (int64_t pixel = 0; file->pixel_column && pixel < file->pixels; pixel++)
        values[pixel] = NAN;
    FITS_TRY(file->indexing == INDEXING_MULTI_ORDER
                 ? spread_cells(file, values, cause)
                 : read_one_order(file, values, progress, cause));
    return file->nested ? change_order(file, values, sizeof *values, false, cause) : FITS_OK;
}

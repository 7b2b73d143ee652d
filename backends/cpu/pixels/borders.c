#include "borders.h"

#include <stdlib.h>

/* Rows and columns count from the unpadded face's first. */
typedef struct spot {
    int face, row, column;
} spot;

static int side_of(int n, int coordinate) {
    return coordinate < 0 ? -1 : coordinate >= n;
}

static int reflected(int n, int coordinate) {
    return coordinate < 0 ? ~coordinate : coordinate >= n ? 2 * n - 1 - coordinate : coordinate;
}

/* For a spot that is not where a face is missing. A step in rows or columns goes one band south,
 * and half a face west or east. */
static spot follow(int n, spot at) {
    const int down = side_of(n, at.row);
    const int right = side_of(n, at.column);
    const int band = at.face / 4 + down + right;
    if (band >= 0 && band <= 2) {
        const int halves = 2 * at.face + (at.face / 4 != 1) + right - down + 8;
        return (spot){4 * band + halves / 2 % 4, at.row - down * n, at.column - right * n};
    }
    const int row = reflected(n, at.row);
    const int column = reflected(n, at.column);
    const int polar = at.face & ~3;
    return down && right ? (spot){polar + (at.face + 2) % 4, row, column}
                         : (spot){polar + (at.face + right - down + 4) % 4, column, row};
}

static int find_origins(int n, spot at, spot *origins) {
    const int side = side_of(n, at.row);
    if (at.face / 4 != 1 || side == 0 || side != side_of(n, at.column)) {
        origins[0] = follow(n, at);
        return 1;
    }
    const int lead = side * (at.row - at.column);
    const int along = abs(lead) - (lead != 0);
    const int moved = side < 0 ? along : n - 1 - along;
    origins[0] =
        follow(n, lead >= 0 ? (spot){at.face, at.row, moved} : (spot){at.face, moved, at.column});
    origins[1] = follow(n, (spot){at.face, moved, at.column});
    return lead == 0 ? 2 : 1;
}

/* The pixels of a square that are within `width` of its edge, in the order of memory. */
typedef struct frame {
    int side, width;
} frame;

static int next_column(frame of, int row, int column) {
    const int far = of.side - of.width;
    return row >= of.width && row < far && column + 1 == of.width ? far : column + 1;
}

static int64_t frame_size(frame of) {
    const int64_t inside = of.side > 2 * of.width ? of.side - 2 * of.width : 0;
    return (int64_t)of.side * of.side - inside * inside;
}

static int64_t frame_number(frame of, spot at) {
    const int inside = of.side > 2 * of.width ? of.side - 2 * of.width : 0;
    const int rows = at.row < of.width ? 0 : at.row - of.width + (at.column >= of.width);
    return at.face * frame_size(of) + (int64_t)at.row * of.side + at.column -
           (int64_t)inside * (rows < inside ? rows : inside);
}

/* Each term goes to the next free place of its output pixel. Without terms, it only counts. */
static void deal_terms(const spi_padding *job, int64_t *places, border_term *terms) {
    const int n = (int)job->nside;
    const int width = (int)job->width;
    const int side = n + 2 * width;
    /* The gradient also adds in the pixel's own place. */
    const frame read = {side, job->gradient ? 2 * width : width};
    const frame written = {job->gradient ? n : side, width};
    for (int face = 0; face < 12; face++) {
        for (int row = 0; row < side; row++) {
            for (int column = 0; column < side; column = next_column(read, row, column)) {
                spot origins[2];
                const int count =
                    find_origins(n, (spot){face, row - width, column - width}, origins);
                for (const spot *origin = origins; origin < origins + count; origin++) {
                    const int32_t padded = row * side + column;
                    const int32_t plain = origin->row * n + origin->column;
                    const int64_t place = places[frame_number(
                        written, job->gradient ? *origin : (spot){face, row, column})]++;
                    if (terms && job->gradient)
                        terms[place] =
                            (border_term){plain, padded, (int16_t)face, count == 2, false};
                    else if (terms)
                        terms[place] =
                            (border_term){padded, plain, (int16_t)origin->face, count == 2, false};
                }
            }
        }
    }
}

geodet_status borders_list(const spi_padding *job, border_list *list, spi_error *error) {
    *list = (border_list){0};
    if (job->width == 0)
        return GEODET_OK;
    const int64_t per_face = frame_size(
        (frame){(int)(job->nside + (job->gradient ? 0 : 2 * job->width)), (int)job->width});
    const int64_t pixels = 12 * per_face;
    int64_t *places = calloc((size_t)pixels + 1, sizeof *places);
    if (places) {
        deal_terms(job, places + 1, NULL);
        for (int64_t pixel = 0; pixel < pixels; pixel++)
            places[pixel + 1] += places[pixel];
        if (places[pixels] > 0)
            list->terms = calloc((size_t)places[pixels], sizeof *list->terms);
    }
    if (places && list->terms) {
        for (int face = 0; face <= 12; face++)
            list->starts[face] = places[face * per_face];
        deal_terms(job, places, list->terms);
        for (int64_t pixel = 0; pixel < pixels; pixel++)
            list->terms[places[pixel] - 1].last = true;
    }
    free(places);
    return list->terms
               ? GEODET_OK
               : SPI_FAIL(error, GEODET_ERROR_MEMORY, "the host has no memory for the borders");
}

#include "multi_order.h"

#include "failure.h"
#include "table.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { DEEPEST_ORDER = 29, CHUNK = 2048 };

/* A run of NEST pixels at the deepest order. */
typedef struct cell {
    int64_t start;
    int64_t area;
    int64_t uniq;
    double value;
} cell;

static fits_status order_of(const map_file *file, int64_t uniq, int *order, fits_cause *cause) {
    if (uniq < 4 || uniq >= INT64_C(16) << 2 * DEEPEST_ORDER)
        return BAD_FILE(cause, file->path, "UNIQ number %" PRId64 " is no HEALPix cell", uniq);
    *order = (63 - __builtin_clzll((uint64_t)uniq)) / 2 - 1;
    return FITS_OK;
}

fits_status find_finest_nside(const map_file *file, int64_t *nside, fits_cause *cause) {
    *nside = 1;
    for (int64_t first = 0; first < file->stored_values; first += CHUNK) {
        int64_t uniq[CHUNK];
        const int64_t count =
            file->stored_values - first < CHUNK ? file->stored_values - first : CHUNK;
        FITS_TRY(read_numbers(file, file->pixel_column, first, count, uniq, cause));
        for (int64_t i = 0; i < count; i++) {
            int order = 0;
            FITS_TRY(order_of(file, uniq[i], &order, cause));
            *nside = INT64_C(1) << order > *nside ? INT64_C(1) << order : *nside;
        }
    }
    return FITS_OK;
}

static int compare_cells(const void *left, const void *right) {
    const cell *a = left;
    const cell *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static fits_status read_sorted_cells(const map_file *file, cell *cells, fits_cause *cause) {
    for (int64_t first = 0; first < file->stored_values; first += CHUNK) {
        int64_t uniq[CHUNK];
        double values[CHUNK];
        const int64_t count =
            file->stored_values - first < CHUNK ? file->stored_values - first : CHUNK;
        FITS_TRY(read_numbers(file, file->pixel_column, first, count, uniq, cause));
        FITS_TRY(read_values(file, first, count, values, cause));
        for (int64_t i = 0; i < count; i++) {
            int order = 0;
            FITS_TRY(order_of(file, uniq[i], &order, cause));
            const int64_t area = INT64_C(1) << 2 * (DEEPEST_ORDER - order);
            cells[first + i] =
                (cell){(uniq[i] - (INT64_C(4) << 2 * order)) * area, area, uniq[i], values[i]};
        }
    }
    qsort(cells, (size_t)file->stored_values, sizeof *cells, compare_cells);
    for (int64_t i = 1; i < file->stored_values; i++)
        if (cells[i].start < cells[i - 1].start + cells[i - 1].area)
            return BAD_FILE(cause, file->path,
                            "the cells with UNIQ numbers %" PRId64 " and %" PRId64 " overlap",
                            cells[i - 1].uniq, cells[i].uniq);
    return FITS_OK;
}

static void paint(const map_file *file, const cell *cells, double *values) {
    const int64_t pixel_area = (INT64_C(1) << 2 * DEEPEST_ORDER) / (file->nside * file->nside);
    for (int64_t i = 0; i < file->stored_values;) {
        const int64_t pixel = cells[i].start / pixel_area;
        if (cells[i].area >= pixel_area) {
            for (int64_t part = 0; part < cells[i].area / pixel_area; part++)
                values[pixel + part] = cells[i].value;
            i++;
            continue;
        }
        double sum = 0;
        double covered = 0;
        for (; i < file->stored_values && cells[i].start / pixel_area == pixel; i++) {
            const double share = (double)cells[i].area / (double)pixel_area;
            if (!isnan(cells[i].value)) {
                sum += share * cells[i].value;
                covered += share;
            }
        }
        const bool is_coverage = file->column == file->pixel_column;
        values[pixel] = is_coverage ? covered : covered > 0 ? sum / covered : NAN;
    }
}

fits_status spread_cells(const map_file *file, double *values, fits_cause *cause) {
    cell *cells = calloc((size_t)file->stored_values + 1, sizeof *cells);
    if (!cells)
        return NO_MEMORY(cause, file->path);
    const fits_status status = read_sorted_cells(file, cells, cause);
    if (status == FITS_OK)
        paint(file, cells, values);
    free(cells);
    return status;
}

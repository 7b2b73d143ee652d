#include "numbering.h"

#include "failure.h"
#include "source.h"
#include "table.h"

#include <geodet/geodet.h>
#include <stdlib.h>

enum { CHUNK = 2048 };

int64_t nside_of_column(const map_file *file, int column) {
    int64_t values = 0;
    int64_t nside = 0;
    if (__builtin_mul_overflow(row_count(file), form_of(file, column).length, &values) ||
        geodet_healpix_nside(values, &nside) != GEODET_OK)
        return 0;
    return nside;
}

/* Whether the values differ from each other and lie from 0 to `count`. `seen` has a bit for each.
 */
static bool mark_distinct(const map_file *file, int column, int64_t count, uint8_t *seen) {
    fits_cause unused; /* a cell that cannot be read as a number is no pixel number */
    for (int64_t first = 0; first < count; first += CHUNK) {
        int64_t numbers[CHUNK];
        const int64_t length = count - first < CHUNK ? count - first : CHUNK;
        if (read_numbers(file, column, first, length, numbers, &unused) != FITS_OK)
            return false;
        for (int64_t i = 0; i < length; i++) {
            const int64_t number = numbers[i];
            if (number < 0 || number > count || seen[number / 8] >> number % 8 & 1)
                return false;
            seen[number / 8] |= (uint8_t)(1U << number % 8);
        }
    }
    return true;
}

fits_status find_numbering(const map_file *file, int column, int *base, fits_cause *cause) {
    *base = NOT_NUMBERING;
    const column_form form = form_of(file, column);
    if (!is_integer_type(form.type) || !nside_of_column(file, column) ||
        column_number(file, "TSCAL", column, 1) != 1)
        return FITS_OK;
    FITS_TRY(source_load(file->source, cause));
    map_file cells = *file;
    cells.cell_length = form.length;
    const int64_t count = row_count(file) * form.length;
    uint8_t *seen = calloc((size_t)count / 8 + 1, 1);
    if (!seen)
        return NO_MEMORY(cause, file->path);
    if (mark_distinct(&cells, column, count, seen)) {
        if (!(seen[count / 8] >> count % 8 & 1))
            *base = 0;
        else if (!(seen[0] & 1))
            *base = 1;
    }
    free(seen);
    return FITS_OK;
}

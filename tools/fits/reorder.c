/* A copy of a file with its maps in another order. */
#include "bands.h"
#include "draft.h"
#include "failure.h"
#include "layout.h"
#include "open.h"
#include "orders.h"
#include "source.h"
#include "table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static fits_status renumber_into(fits_draft *draft, const map_file *file, int64_t *pixels,
                                 fits_cause *cause) {
    FITS_TRY(read_numbers(file, file->pixel_column, 0, file->stored_values, pixels, cause));
    for (int64_t i = 0; i < file->stored_values; i++)
        FITS_TRY(check_pixel(file, pixels[i], cause));
    FITS_TRY(renumber_pixels(file, pixels, file->stored_values, cause));
    fits_write_col(draft->fits, TLONGLONG, file->pixel_column, 1, 1, file->stored_values, pixels,
                   &draft->status);
    if (draft->status == NUM_OVERFLOW)
        return BAD_FILE(cause, file->path,
                        "the new pixel numbers do not fit in the type of their column");
    return FITS_OK;
}

static fits_status renumber_column(fits_draft *draft, const map_file *file, fits_cause *cause) {
    if (file->indexing == INDEXING_SPARSE)
        FITS_TRY(check_bands_share_nside(file, cause));
    int64_t *pixels = calloc((size_t)file->stored_values, sizeof *pixels);
    const fits_status status =
        pixels ? renumber_into(draft, file, pixels, cause) : NO_MEMORY(cause, file->path);
    free(pixels);
    return status;
}

/* `first_cell` is a column's in the first row. */
static fits_status permute_column(const map_file *file, unsigned char *first_cell,
                                  int64_t row_bytes, int64_t element_bytes, fits_cause *cause) {
    const int64_t rows = file->stored_values / file->cell_length;
    const int64_t cell_bytes = file->cell_length * element_bytes;
    unsigned char *cells = calloc((size_t)rows, (size_t)cell_bytes);
    if (!cells)
        return NO_MEMORY(cause, file->path);
    for (int64_t row = 0; row < rows; row++)
        memcpy(cells + row * cell_bytes, first_cell + row * row_bytes, (size_t)cell_bytes);
    const fits_status status = change_order(file, cells, element_bytes, !file->nested, cause);
    for (int64_t row = 0; row < rows; row++)
        memcpy(first_cell + row * row_bytes, cells + row * cell_bytes, (size_t)cell_bytes);
    free(cells);
    return status;
}

static fits_status permute_rows(const map_file *file, unsigned char *table, int64_t row_bytes,
                                fits_cause *cause) {
    if (file->cell_length == 1)
        return change_order(file, table, row_bytes, !file->nested, cause);
    for (int column = 1; column <= column_count(file); column++) {
        int type = 0;
        int status = 0;
        LONGLONG length = 0;
        LONGLONG width = 0;
        fits_get_coltypell(source_fits(file->source), column, &type, &length, &width, &status);
        if (status || length != file->cell_length || type < 0 || type == TSTRING || type == TBIT)
            return BAD_FILE(cause, file->path, "column %d does not hold one number for each pixel",
                            column);
        FITS_TRY(permute_column(file, table, row_bytes, width, cause));
        table += length * width;
    }
    return FITS_OK;
}

/* Moves the table's bytes, so that no value changes, whatever its type and scaling. */
static fits_status permute_cells(fits_draft *draft, const map_file *file, fits_cause *cause) {
    const int64_t rows = file->stored_values / file->cell_length;
    LONGLONG row_bytes = 1;
    fits_read_key(draft->fits, TLONGLONG, "NAXIS1", &row_bytes, NULL, &draft->status);
    unsigned char *table = calloc((size_t)rows, (size_t)row_bytes);
    if (!table)
        return NO_MEMORY(cause, file->path);
    fits_status status = FITS_OK;
    if (fits_read_tblbytes(draft->fits, 1, 1, rows * row_bytes, table, &draft->status) == 0)
        status = permute_rows(file, table, row_bytes, cause);
    fits_write_tblbytes(draft->fits, 1, 1, rows * row_bytes, table, &draft->status);
    free(table);
    return status;
}

static void write_ordering(fits_draft *draft, bool nested) {
    fits_update_key_str(draft->fits, "ORDERING", nested ? "NESTED" : "RING", NULL, &draft->status);
    fits_write_chksum(draft->fits, &draft->status);
}

static fits_status reorder_table(fits_draft *draft, const map_file *file, bool nested,
                                 fits_cause *cause) {
    if (file->indexing == INDEXING_MULTI_ORDER || file->indexing == INDEXING_LOCAL)
        return BAD_FILE(cause, file->path, "a map with %s pixel numbers cannot be reordered",
                        file->indexing == INDEXING_LOCAL ? "LOCAL" : "NUNIQ");
    if (nested && (file->nside & (file->nside - 1)))
        return BAD_FILE(cause, file->path, "NEST order needs a power of two, and nside is %" PRId64,
                        file->nside);
    FITS_TRY(check_data_sum(file, cause));
    fits_movabs_hdu(draft->fits, file->hdu, NULL, &draft->status);
    if (draft->status == 0 && nested != file->nested && file->stored_values > 0)
        FITS_TRY((file->pixel_column ? renumber_column : permute_cells)(draft, file, cause));
    write_ordering(draft, nested);
    return FITS_OK;
}

/* A table that cannot be read as a map stays as it is, and keeps the order that it inherited. */
static fits_status reorder_other_table(fits_draft *draft, const map_file *file, int hdu,
                                       const map_request *request, bool nested, fits_cause *cause) {
    map_file other = {.path = file->path, .source = file->source};
    if (evidence_of_map(&other) != EVIDENCE_HEADER)
        return FITS_OK;
    const fits_status status = describe_map(&other, request, cause);
    if (status == FITS_OK)
        return reorder_table(draft, &other, nested, cause);
    if (status == FITS_NO_RESOURCE)
        return status;
    FITS_TRY(source_return(file->source, hdu, cause));
    char ordering[FITS_TEXT_BYTES];
    if (!own_keyword(&other, "ORDERING", ordering) && keyword(&other, "ORDERING", ordering)) {
        fits_movabs_hdu(draft->fits, hdu, NULL, &draft->status);
        fits_update_key_str(draft->fits, "ORDERING", ordering, NULL, &draft->status);
        fits_write_chksum(draft->fits, &draft->status);
    }
    return FITS_OK;
}

static fits_status reorder_tables(fits_draft *draft, const map_file *file, int hdus,
                                  const map_request *request, bool nested, fits_cause *cause) {
    FITS_TRY(source_return(file->source, 1, cause));
    fits_copy_file(source_fits(file->source), draft->fits, 1, 1, 1, &draft->status);
    char ordering[FITS_TEXT_BYTES];
    if (own_keyword(file, "ORDERING", ordering)) {
        fits_movabs_hdu(draft->fits, 1, NULL, &draft->status);
        write_ordering(draft, nested);
    }
    for (int hdu = 2; hdu <= hdus && draft->status == 0; hdu++) {
        FITS_TRY(source_return(file->source, hdu, cause));
        FITS_TRY(hdu == file->hdu ? reorder_table(draft, file, nested, cause)
                                  : reorder_other_table(draft, file, hdu, request, nested, cause));
    }
    return FITS_OK;
}

fits_status map_file_write_reordered(FILE *out, const map_file *file, const map_request *request,
                                     bool nested, fits_cause *cause) {
    int hdus = 0;
    FITS_TRY(source_check_all(file->source, &hdus, cause));
    fits_draft draft;
    FITS_TRY(draft_begin(&draft, cause));
    return draft_finish(&draft, reorder_tables(&draft, file, hdus, request, nested, cause), out,
                        cause);
}

#include "layout.h"

#include "bands.h"
#include "columns.h"
#include "failure.h"
#include "multi_order.h"
#include "numbering.h"
#include "source.h"
#include "table.h"

#include <geodet/geodet.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static bool fills_sky(const map_file *file, int column) {
    const double nside = (double)nside_of_column(file, column);
    return nside > 0 && keyword_number(file, "NSIDE", nside) == nside;
}

/* A table of spectra, coefficients or energies can have 12 * nside^2 rows too. */
static bool has_shape_of_map(const map_file *file) {
    char text[FITS_TEXT_BYTES];
    if (column_count(file) == 0 || own_keyword(file, "MAX-LPOL", text) ||
        is_table_of_bands(file, ""))
        return false;
    if (column_meaning_first(file, MEANS_PIXEL) || column_meaning_first(file, MEANS_UNIQ))
        return true;
    return form_of(file, 1).type != TSTRING && fills_sky(file, 1);
}

map_evidence evidence_of_map(const map_file *file) {
    char text[FITS_TEXT_BYTES];
    if (column_count(file) == 0)
        return EVIDENCE_NONE;
    if (own_keyword(file, "PIXTYPE", text) || own_keyword(file, "ORDERING", text))
        return is_table_of_bands(file, "") ? EVIDENCE_NONE : EVIDENCE_HEADER;
    if (!has_shape_of_map(file))
        return EVIDENCE_NONE;
    return keyword(file, "PIXTYPE", text) || keyword(file, "ORDERING", text) ? EVIDENCE_HEADER
                                                                             : EVIDENCE_SHAPE;
}

static fits_status read_ordering(map_file *file, const map_request *request, fits_cause *cause) {
    char text[FITS_TEXT_BYTES];
    if (keyword(file, "PIXTYPE", text) && strcasecmp(text, "HEALPIX") != 0)
        return BAD_FILE(cause, file->path, "PIXTYPE is '%s', not HEALPIX", text);
    const bool only_uniq =
        column_meaning_first(file, MEANS_UNIQ) && !column_meaning_first(file, MEANS_PIXEL);
    const char *ordering = keyword(file, "ORDERING", text) ? text
                           : only_uniq                     ? "NUNIQ"
                                                           : request->ordering;
    if (!ordering)
        return FITS_FAIL(FITS_NO_ORDERING, cause, file->path, "no ORDERING in its headers");
    const bool nuniq = !strcasecmp(ordering, "NUNIQ");
    file->nested = nuniq || !strcasecmp(ordering, "NESTED") || !strcasecmp(ordering, "NEST");
    if (!file->nested && strcasecmp(ordering, "RING") != 0)
        return BAD_FILE(cause, file->path, "ORDERING is '%s', not RING, NESTED, NEST or NUNIQ",
                        ordering);
    if (only_uniq && !file->nested)
        return BAD_FILE(cause, file->path, "ORDERING is RING, but its cells have UNIQ numbers");
    file->indexing = nuniq || only_uniq ? INDEXING_MULTI_ORDER : INDEXING_IMPLICIT;
    return FITS_OK;
}

/* Where no keyword asks for pixel numbers, the values correct what the names suggest. A table's
 * only column may be a map named PIXELS, and the first of several may number the rows under any
 * name. */
static fits_status read_implicit_indexing(map_file *file, fits_cause *cause) {
    const bool alone = column_count(file) == 1;
    const int column = alone ? file->pixel_column : unnamed_first_column(file);
    if (column && fills_sky(file, column)) {
        int base = NOT_NUMBERING;
        FITS_TRY(find_numbering(file, column, &base, cause));
        file->has_all_pixels = base == 0 && !file->pixel_column;
        if (alone)
            file->pixel_column = base == 0 ? column : 0;
        else if (file->has_all_pixels)
            file->pixel_column = column;
        else if (base != NOT_NUMBERING && column < column_count(file))
            file->row_number_column = column;
    }
    file->indexing = file->pixel_column ? INDEXING_EXPLICIT : INDEXING_IMPLICIT;
    return FITS_OK;
}

/* A column of pixel numbers must not pass for the sky, whatever the keywords say. */
static fits_status read_indexing(map_file *file, fits_cause *cause) {
    const bool multi_order = file->indexing == INDEXING_MULTI_ORDER;
    file->pixel_column = column_meaning_first(file, multi_order ? MEANS_UNIQ : MEANS_PIXEL);
    char scheme[FITS_TEXT_BYTES];
    if (!keyword(file, "INDXSCHM", scheme)) {
        const bool partial = keyword(file, "OBJECT", scheme) && !strcasecmp(scheme, "PARTIAL");
        snprintf(scheme, sizeof scheme, "%s", partial ? "EXPLICIT" : "IMPLICIT");
    }
    if (multi_order)
        file->indexing = INDEXING_MULTI_ORDER;
    else if (!strcasecmp(scheme, "SPARSE"))
        file->indexing = INDEXING_SPARSE;
    else if (!strcasecmp(scheme, "LOCAL"))
        file->indexing = INDEXING_LOCAL;
    else if (!strcasecmp(scheme, "EXPLICIT") || !strcasecmp(scheme, "PARTIAL"))
        file->indexing = INDEXING_EXPLICIT;
    else if (!strcasecmp(scheme, "IMPLICIT"))
        FITS_TRY(read_implicit_indexing(file, cause));
    else
        return BAD_FILE(cause, file->path,
                        "INDXSCHM is '%s', not IMPLICIT, EXPLICIT, LOCAL or SPARSE", scheme);
    if (file->indexing == INDEXING_IMPLICIT)
        return FITS_OK;
    if (file->indexing == INDEXING_SPARSE && !file->pixel_column)
        return BAD_FILE(cause, file->path, "a sparse table needs a column PIX");
    file->pixel_column = file->pixel_column ? file->pixel_column : 1;
    file->band_column = file->indexing == INDEXING_SPARSE ? column_named(file, "CHANNEL") : 0;
    if (keyword_number(file, "GRAIN", 1) > 1)
        return BAD_FILE(cause, file->path,
                        "GRAIN is above 1, and pixel numbers that each stand for several pixels "
                        "cannot be read");
    return FITS_OK;
}

/* COORDTYPE is GALPROP's keyword, and SKYCOORD is WMAP's. */
static void read_frame(map_file *file) {
    static const char *const keys[] = {"COORDSYS", "COORDTYPE", "COORDTYP", "SKYCOORD"};
    for (size_t i = 0; i < COUNT_OF(keys) && !keyword(file, keys[i], file->coordinates); i++) {
    }
    snprintf(file->frame, sizeof file->frame, "%s", frame_of(file->coordinates));
}

/* POLCONV is a common spelling. Either one in the table comes before the primary header's. */
static fits_status read_convention(map_file *file, const map_request *request, fits_cause *cause) {
    char *convention = file->convention;
    char other[FITS_TEXT_BYTES];
    own_keyword(file, "POLCONV", other);
    if (!own_keyword(file, "POLCCONV", convention) && !*other) {
        keyword(file, "POLCCONV", convention);
        keyword(file, "POLCONV", other);
    }
    if (!*convention)
        memcpy(convention, other, sizeof other);
    if (!request->polarised || !*convention)
        return FITS_OK;
    if (*other && strcasecmp(convention, other) != 0)
        return BAD_FILE(cause, file->path, "POLCCONV is '%s', but POLCONV is '%s'", convention,
                        other);
    if (strcasecmp(convention, "IAU") != 0 && strcasecmp(convention, "COSMO") != 0)
        return BAD_FILE(cause, file->path, "POLCCONV is '%s', not COSMO or IAU", convention);
    return FITS_OK;
}

fits_status read_layout(map_file *file, const map_request *request, fits_cause *cause) {
    fits_get_hdu_num(source_fits(file->source), &file->hdu);
    file->checks_sum = !request->ignore_checksum;
    file->band_column = file->row_number_column = 0;
    file->has_all_pixels = false;
    FITS_TRY(read_ordering(file, request, cause));
    FITS_TRY(read_indexing(file, cause));
    read_frame(file);
    return read_convention(file, request, cause);
}

/* CFITSIO would drop the fraction of a scaled number. */
static fits_status check_numbers(const map_file *file, int column, const char *kind,
                                 fits_cause *cause) {
    if (!column)
        return FITS_OK;
    const column_form form = form_of(file, column);
    const double scale = column_number(file, "TSCAL", column, 1);
    const double zero = column_number(file, "TZERO", column, 0);
    if (is_integer_type(form.type) && form.length == file->cell_length && scale == floor(scale) &&
        zero == floor(zero))
        return FITS_OK;
    return BAD_FILE(cause, file->path, "column %d must hold one whole %s number for each value",
                    column, kind);
}

/* 0 if the headers give none. */
static fits_status read_nside(const map_file *file, int64_t *nside, fits_cause *cause) {
    char text[FITS_TEXT_BYTES];
    const double order = file->pixel_column ? keyword_number(file, "ORDER", -1) : -1;
    const double claimed = keyword_number(file, "NSIDE", order >= 0 ? exp2(order) : 0);
    const bool usable = claimed >= 1 && claimed <= FITS_LARGEST_NSIDE && claimed == floor(claimed);
    if (!usable && keyword(file, "NSIDE", text))
        return BAD_FILE(cause, file->path, "NSIDE is '%s', not a whole number from 1 to %d", text,
                        FITS_LARGEST_NSIDE);
    *nside = usable ? (int64_t)claimed : 0;
    return FITS_OK;
}

static fits_status count_pixels(map_file *file, fits_cause *cause) {
    const int64_t claimed = file->nside;
    if (geodet_healpix_nside(file->stored_values, &file->nside) != GEODET_OK)
        return BAD_FILE(cause, file->path,
                        "%" PRId64 " pixels are not a HEALPix map, which has 12 * nside^2",
                        file->stored_values);
    if (claimed && file->nside != claimed)
        return BAD_FILE(cause, file->path,
                        "NSIDE is %" PRId64 ", but its %" PRId64 " pixels make nside %" PRId64,
                        claimed, file->stored_values, file->nside);
    return FITS_OK;
}

/* What the header alone can refuse is refused before a gzip file is unpacked. */
static fits_status settle_nside(map_file *file, const map_request *request, fits_cause *cause) {
    if (file->indexing != INDEXING_MULTI_ORDER)
        FITS_TRY(read_nside(file, &file->nside, cause));
    if (file->indexing == INDEXING_IMPLICIT || file->has_all_pixels)
        FITS_TRY(count_pixels(file, cause));
    FITS_TRY(source_load(file->source, cause));
    if (file->indexing == INDEXING_SPARSE || file->indexing == INDEXING_LOCAL)
        FITS_TRY(choose_band(file, request->column, cause));
    if (file->indexing == INDEXING_MULTI_ORDER) {
        file->nside = request->nside;
        if (!file->nside)
            FITS_TRY(find_finest_nside(file, &file->nside, cause));
    }
    if (!file->nside)
        return BAD_FILE(cause, file->path, "a partial sky needs NSIDE in its header");
    if (file->nested && (file->nside & (file->nside - 1)))
        return BAD_FILE(cause, file->path, "NEST order needs a power of two, and nside is %" PRId64,
                        file->nside);
    file->pixels = 12 * file->nside * file->nside;
    return FITS_OK;
}

fits_status use_column(map_file *file, int column, const map_request *request, fits_cause *cause) {
    const column_form form = form_of(file, column);
    file->column = column;
    file->column_type = form.type;
    file->cell_length = form.length;
    column_keyword(file, "TTYPE", column, file->column_name);
    column_keyword(file, "TUNIT", column, file->unit);
    if (form.type != TFLOAT && form.type != TDOUBLE && form.type != TLOGICAL &&
        !is_integer_type(form.type))
        return BAD_FILE(cause, file->path, "column '%s' does not hold real numbers",
                        file->column_name);
    FITS_TRY(check_numbers(file, file->pixel_column, "pixel", cause));
    FITS_TRY(check_numbers(file, file->band_column, "band", cause));
    if (__builtin_mul_overflow(row_count(file), form.length, &file->stored_values))
        return BAD_FILE(cause, file->path,
                        "the file is truncated: it ends before the %" PRId64
                        " rows that its header claims",
                        row_count(file));
    return settle_nside(file, request, cause);
}

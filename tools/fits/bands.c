#include "bands.h"

#include "failure.h"
#include "source.h"
#include "table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool is_table_of_bands(const map_file *file, const char *name) {
    char own[FITS_TEXT_BYTES];
    own_keyword(file, "EXTNAME", own);
    if (*name)
        return !strcasecmp(own, name);
    return !strcasecmp(own, "BANDS") || !strcasecmp(own, "EBOUNDS") || !strcasecmp(own, "ENERGIES");
}

/* Leaves the list as the current HDU, if there is one. */
static fits_status seek_bands(const map_file *file, bool *found, fits_cause *cause) {
    char name[FITS_TEXT_BYTES];
    own_keyword(file, "BANDSHDU", name);
    for (int hdu = 2;; hdu++) {
        FITS_TRY(source_seek(file->source, hdu, found, cause));
        if (!*found)
            return FITS_OK;
        if (is_table_of_bands(file, name))
            return source_load(file->source, cause);
    }
}

/* The current HDU is the list. `nside` stays if that has no such column. */
static fits_status read_band_nside(const map_file *file, int64_t band, int64_t *nside,
                                   fits_cause *cause) {
    const int column = column_named(file, "NSIDE");
    if (!column)
        return FITS_OK;
    map_file list = *file;
    list.cell_length = 1;
    FITS_TRY(read_numbers(&list, column, band, 1, nside, cause));
    if (*nside < 1 || *nside > FITS_LARGEST_NSIDE)
        return BAD_FILE(cause, file->path, "band %" PRId64 " has NSIDE %" PRId64 ", not 1 to %d",
                        band, *nside, FITS_LARGEST_NSIDE);
    return FITS_OK;
}

/* Negative if the text names none. */
static int64_t band_named(const char *text) {
    const bool named = !strncasecmp(text, "CHANNEL", strlen("CHANNEL"));
    const char *digits = named ? text + strlen("CHANNEL") : text;
    char *end = NULL;
    const int64_t number = strtoll(digits, &end, 10);
    return end == digits || *end || number < 0 ? -1 : number - !named;
}

static fits_status no_band(const map_file *file, const char *wanted, int64_t first, int64_t last,
                           fits_cause *cause) {
    return BAD_FILE(cause, file->path, "no band '%s'; it has CHANNEL%" PRId64 " to CHANNEL%" PRId64,
                    wanted, first, last);
}

/* A sparse table's rows are in the order of their bands. */
static fits_status read_band_range(const map_file *file, int64_t *first, int64_t *last,
                                   fits_cause *cause) {
    *first = *last = 0;
    if (!file->band_column || file->stored_values == 0)
        return FITS_OK;
    FITS_TRY(read_numbers(file, file->band_column, 0, 1, first, cause));
    return read_numbers(file, file->band_column, file->stored_values - 1, 1, last, cause);
}

fits_status choose_band(map_file *file, const char *wanted, fits_cause *cause) {
    const bool sparse = file->indexing == INDEXING_SPARSE;
    int64_t first = 0;
    int64_t last = 0;
    FITS_TRY(read_band_range(file, &first, &last, cause));
    bool listed = false;
    FITS_TRY(seek_bands(file, &listed, cause));
    if (listed) {
        first = 0;
        last = row_count(file) - 1;
    }
    if (!sparse)
        wanted = band_named(file->column_name) >= 0 && listed ? file->column_name : NULL;
    file->band = !wanted || !strcasecmp(wanted, "VALUE") ? first : band_named(wanted);
    if (wanted && (file->band < first || file->band > last))
        return no_band(file, wanted, first, last, cause);
    if (listed && last >= 0)
        FITS_TRY(read_band_nside(file, file->band, &file->nside, cause));
    if (file->band_column)
        snprintf(file->column_name, sizeof file->column_name, "CHANNEL%" PRId64, file->band);
    return source_return(file->source, file->hdu, cause);
}

fits_status check_bands_share_nside(const map_file *file, fits_cause *cause) {
    bool listed = false;
    FITS_TRY(seek_bands(file, &listed, cause));
    for (int64_t band = 0; listed && column_named(file, "NSIDE") && band < row_count(file);
         band++) {
        int64_t nside = file->nside;
        FITS_TRY(read_band_nside(file, band, &nside, cause));
        if (nside != file->nside)
            return BAD_FILE(cause, file->path,
                            "its bands differ in nside, so it cannot be reordered");
    }
    return source_return(file->source, file->hdu, cause);
}

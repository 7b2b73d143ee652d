/* New files of maps and spectra. */
#include "draft.h"
#include "failure.h"
#include "orders.h"

#include <geodet/geodet.h>
#include <math.h>
#include <string.h>

enum { COMMENT_WIDTH = 72 };

static void write_origin(fits_draft *draft, const char *backend, const char *comments) {
    char text[FITS_TEXT_BYTES];
    snprintf(text, sizeof text, "geodet %s", geodet_version());
    fits_write_key_str(draft->fits, "CREATOR", text, NULL, &draft->status);
    fits_write_key_str(draft->fits, "BACKEND", backend, "where the transform ran", &draft->status);
    while (*comments) {
        const size_t line = strcspn(comments, "\n");
        const int length = line < COMMENT_WIDTH ? (int)line : COMMENT_WIDTH;
        snprintf(text, sizeof text, "%.*s", length, comments);
        fits_write_comment(draft->fits, text, &draft->status);
        comments += length + (comments[length] == '\n');
    }
}

fits_status spectrum_table_write(FILE *out, const spectrum_table *table, fits_cause *cause) {
    char *names[] = {"TEMPERATURE", "GRADIENT", "CURL", "G-T", "C-G", "C-T"};
    char *names_without_temperature[] = {"GRADIENT", "CURL", "C-G"};
    char *forms[COUNT_OF(names)];
    char *units[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        forms[i] = "1D";
        units[i] = (char *)table->unit;
    }
    fits_draft draft;
    FITS_TRY(draft_begin(&draft, cause));
    fitsfile *fits = draft.fits;
    fits_create_tbl(fits, BINARY_TBL, 0, table->count,
                    table->count == 3 ? names_without_temperature : names, forms, units,
                    "POWER SPECTRUM", &draft.status);
    fits_write_key_lng(fits, "MAX-LPOL", table->lmax,
                       table->multipoles ? "rows are bins" : "row l + 1 holds C(l)", &draft.status);
    fits_write_key_lng(fits, "NSIDE", table->nside, "of the map", &draft.status);
    fits_write_key_lng(fits, "NITERALM", table->iterations, "iterations of analysis",
                       &draft.status);
    fits_write_key_log(fits, "POLAR", table->count > 1, "with polarisation", &draft.status);
    write_origin(&draft, table->backend, table->comments);
    for (int i = 0; i < table->count; i++)
        fits_write_col_dbl(fits, i + 1, 1, 1, table->rows,
                           (double *)table->values + i * table->rows, &draft.status);
    if (table->multipoles) {
        fits_insert_col(fits, table->count + 1, "ELL", "1D", &draft.status);
        fits_write_col_dbl(fits, table->count + 1, 1, 1, table->rows, (double *)table->multipoles,
                           &draft.status);
    }
    return draft_finish(&draft, FITS_OK, out, cause);
}

static fits_status write_columns(fits_draft *draft, const map_table *table, fits_cause *cause) {
    const map_file *first = table->like;
    for (int i = 0; i < table->count; i++) {
        double *values = table->values + i * first->pixels;
        const double sign = first[i].negated ? -1 : 1;
        for (int64_t pixel = 0; pixel < first->pixels; pixel++)
            values[pixel] = isnan(values[pixel]) ? FITS_UNSEEN : sign * values[pixel];
        if (first->nested)
            FITS_TRY(change_order(first, values, sizeof *values, true, cause));
        fits_write_col_dbl(draft->fits, i + 1, 1, 1, first->pixels, values, &draft->status);
    }
    return FITS_OK;
}

fits_status map_table_write(FILE *out, const map_table *table, fits_cause *cause) {
    const map_file *first = table->like;
    const map_file *last = &first[table->count - 1];
    char *names[STOKES];
    char *forms[STOKES];
    char *units[STOKES];
    for (int i = 0; i < table->count; i++) {
        names[i] = (char *)first[i].column_name;
        forms[i] = first[i].column_type == TFLOAT ? "1E" : "1D";
        units[i] = (char *)first[i].unit;
    }
    fits_draft draft;
    FITS_TRY(draft_begin(&draft, cause));
    fitsfile *fits = draft.fits;
    fits_create_tbl(fits, BINARY_TBL, first->pixels, table->count, names, forms, units, "MAP",
                    &draft.status);
    const char *texts[][2] = {{"PIXTYPE", "HEALPIX"},
                              {"ORDERING", first->nested ? "NESTED" : "RING"},
                              {"INDXSCHM", "IMPLICIT"},
                              {"OBJECT", "FULLSKY"},
                              {"COORDSYS", first->coordinates},
                              {"POLCCONV", !last->is_q_or_u ? last->convention
                                           : last->negated  ? "IAU"
                                                            : "COSMO"}};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (*texts[i][1])
            fits_write_key_str(fits, texts[i][0], texts[i][1], NULL, &draft.status);
    fits_write_key_lng(fits, "NSIDE", first->nside, NULL, &draft.status);
    fits_write_key_lng(fits, "FIRSTPIX", 0, NULL, &draft.status);
    fits_write_key_lng(fits, "LASTPIX", first->pixels - 1, NULL, &draft.status);
    fits_write_key_dbl(fits, "BAD_DATA", FITS_UNSEEN, -5, "UNSEEN", &draft.status);
    write_origin(&draft, table->backend, table->comments);
    return draft_finish(&draft, write_columns(&draft, table, cause), out, cause);
}

#include "open.h"

#include "columns.h"
#include "failure.h"
#include "layout.h"
#include "source.h"
#include "table.h"

#include <inttypes.h>
#include <string.h>

const bool fits_supported = true;

static fits_status seek_named_table(const map_file *file, const char *wanted, fits_cause *cause) {
    for (int hdu = 2;; hdu++) {
        bool found = false;
        FITS_TRY(source_seek(file->source, hdu, &found, cause));
        if (!found)
            return BAD_FILE(cause, file->path, "no table '%s' among its %d extensions", wanted,
                            hdu - 2);
        char name[FITS_TEXT_BYTES];
        char number[16];
        own_keyword(file, "EXTNAME", name);
        snprintf(number, sizeof number, "%d", hdu - 1);
        if (!strcmp(wanted, number) || !strcasecmp(wanted, name))
            return evidence_of_map(file) != EVIDENCE_NONE
                       ? FITS_OK
                       : BAD_FILE(cause, file->path, "extension '%s' is not a HEALPix map", wanted);
    }
}

/* The first that the headers call a map, or else the first that is shaped like one. */
static fits_status seek_map(const map_file *file, fits_cause *cause) {
    int shaped = 0;
    bool has_table = false;
    for (int hdu = 2;; hdu++) {
        bool found = false;
        FITS_TRY(source_seek(file->source, hdu, &found, cause));
        if (!found)
            break;
        const map_evidence evidence = evidence_of_map(file);
        if (evidence == EVIDENCE_HEADER)
            return FITS_OK;
        has_table |= column_count(file) > 0;
        shaped = !shaped && evidence == EVIDENCE_SHAPE ? hdu : shaped;
    }
    if (shaped)
        return source_return(file->source, shaped, cause);
    if (has_table)
        return BAD_FILE(cause, file->path, "not a HEALPix map: no table has PIXTYPE or ORDERING");
    return source_lacks_table(file->source, cause);
}

fits_status describe_map(map_file *file, const map_request *request, fits_cause *cause) {
    FITS_TRY(read_layout(file, request, cause));
    if (request->is_mask && file->pixel_column && column_count(file) == 1)
        return use_column(file, file->pixel_column, request, cause);
    int column = 0;
    const char *wanted = file->indexing == INDEXING_SPARSE ? "VALUE" : request->column;
    FITS_TRY(choose_column(file, wanted, &column, cause));
    return use_column(file, column, request, cause);
}

/* HEALPix's cut-sky form has a table of SIGNAL, N_OBS and SERROR for each of I, Q and U. */
static bool is_cut_sky(const map_file *file) {
    return file->pixel_column && column_named(file, "SIGNAL") && column_named(file, "SERROR");
}

static fits_status describe_cut_sky(map_file *files, const map_request *request,
                                    fits_cause *cause) {
    map_request signal = *request;
    signal.column = request->column ? request->column : "SIGNAL";
    const map_file first = *files;
    for (int i = 0; i < STOKES; i++) {
        bool found = false;
        FITS_TRY(source_seek(first.source, first.hdu + i, &found, cause));
        files[i] = first;
        if (!found || !is_cut_sky(&files[i]))
            return BAD_FILE(cause, first.path,
                            "no Q or U: a cut sky has them in the two tables after that of I");
        FITS_TRY(describe_map(&files[i], &signal, cause));
        if (!*files[i].convention)
            memcpy(files[i].convention, first.convention, sizeof first.convention);
        /* They may be written to one table, where only their names tell them apart. */
        snprintf(files[i].column_name, sizeof files[i].column_name, "%c_SIGNAL", "IQU"[i]);
    }
    return FITS_OK;
}

static fits_status describe_stokes_columns(map_file *files, int *count, const map_request *request,
                                           fits_cause *cause) {
    const map_file layout = *files;
    if (layout.indexing == INDEXING_SPARSE)
        return BAD_FILE(cause, layout.path,
                        "no Q or U: a sparse table has one value for each band");
    int columns[STOKES] = {0};
    FITS_TRY(choose_stokes(&layout, request->column, columns, cause));
    *count = columns[0] ? STOKES : STOKES - 1;
    for (int i = 0; i < *count; i++) {
        files[i] = layout;
        files[i].checks_sum &=
            i == 0 || i == *count - 2; /* at most for I and Q, as I may go unread */
        FITS_TRY(use_column(&files[i], columns[STOKES - *count + i], request, cause));
    }
    return FITS_OK;
}

static bool has_unit(const map_file *file) {
    return *file->unit && strcasecmp(file->unit, "unknown") != 0;
}

static fits_status describe_stokes(map_file *files, int *count, const map_request *request,
                                   fits_cause *cause) {
    FITS_TRY(read_layout(files, request, cause));
    *count = STOKES;
    const bool listed = request->column && strchr(request->column, ',');
    FITS_TRY(!listed && is_cut_sky(files) && !column_meaning_first(files, MEANS_Q)
                 ? describe_cut_sky(files, request, cause)
                 : describe_stokes_columns(files, count, request, cause));
    for (int i = 1; i < *count; i++)
        if (files[i].nside != files->nside)
            return BAD_FILE(cause, files->path,
                            "column '%s' has nside %" PRId64 ", but column '%s' has nside %" PRId64,
                            files->column_name, files->nside, files[i].column_name, files[i].nside);
    map_file *q = &files[*count - 2];
    map_file *u = &files[*count - 1];
    if (has_unit(q) && has_unit(u) && strcmp(q->unit, u->unit) != 0)
        return BAD_FILE(cause, files->path, "Q is in %s, but U is in %s", q->unit, u->unit);
    q->is_q_or_u = u->is_q_or_u = true;
    u->negated = !strcasecmp(u->convention, "IAU");
    return FITS_OK;
}

fits_status map_file_open(const char *path, const map_request *request, map_file *files, int *count,
                          fits_cause *cause) {
    fits_source *source = NULL;
    *count = 0;
    FITS_TRY(source_open(path, &source, cause));
    map_file found[STOKES] = {{.path = path, .source = source}};
    int maps = 1;
    fits_status status =
        request->hdu ? seek_named_table(found, request->hdu, cause) : seek_map(found, cause);
    if (status == FITS_OK)
        status = request->polarised ? describe_stokes(found, &maps, request, cause)
                                    : describe_map(found, request, cause);
    for (; status == FITS_OK && *count < maps; ++*count) {
        files[*count] = found[*count];
        files[*count].source = source_share(source);
    }
    source_close(source);
    return status;
}

void map_file_close(map_file *file) {
    source_close(file->source);
    file->source = NULL;
}

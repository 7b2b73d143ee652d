/* A beam's window: a table with a row for each l, as healpy's write_cl makes it. */
#include "failure.h"
#include "source.h"
#include "table.h"

#include <inttypes.h>

/* 0 if it has none of them. The list ends with a null pointer. */
static int column_among(const map_file *file, const char *const *names) {
    while (*names && !column_named(file, *names))
        names++;
    return *names ? column_named(file, *names) : 0;
}

static fits_status read_column(map_file file, int column, int64_t lmax, double *values,
                               fits_cause *cause) {
    const column_form form = form_of(&file, column);
    if (form.type != TFLOAT && form.type != TDOUBLE && !is_integer_type(form.type))
        return BAD_FILE(cause, file.path, "not a beam: its column %d holds no numbers", column);
    const int64_t stored = form.length * row_count(&file);
    if (stored <= lmax)
        return BAD_FILE(cause, file.path, "the beam ends at l = %" PRId64 ", and lmax is %" PRId64,
                        stored - 1, lmax);
    file.column = column;
    file.column_type = form.type;
    file.cell_length = form.length;
    return read_values(&file, 0, lmax + 1, values, cause);
}

static fits_status read_beam(const map_file *file, int64_t lmax, double *values,
                             fits_cause *cause) {
    bool found = false;
    char text[FITS_TEXT_BYTES];
    FITS_TRY(source_seek(file->source, 2, &found, cause));
    if (!found || column_count(file) == 0)
        return BAD_FILE(cause, file->path, "not a beam: its first extension is no table");
    if (own_keyword(file, "ORDERING", text))
        return BAD_FILE(cause, file->path, "not a beam: it is a map");
    FITS_TRY(source_load(file->source, cause));

    const int degrees = column_among(file, (const char *[]){"L", "ELL", "MULTIPOLE", NULL});
    if (degrees)
        FITS_TRY(read_column(*file, degrees, lmax, values, cause));
    for (int64_t l = 0; degrees && l <= lmax; l++)
        if (values[l] != (double)l)
            return BAD_FILE(cause, file->path,
                            "its row %" PRId64 " is for l = %g, expected %" PRId64, l + 1,
                            values[l], l);

    /* By name, since the next column may as well be an error bar. */
    const int t = 1 + (degrees == 1);
    const int e = column_among(file, (const char *[]){"E", "GRADIENT", "POLARIZATION", NULL});
    const int b = column_among(file, (const char *[]){"B", "CURL", NULL});
    const int columns[STOKES] = {t, e ? e : t, e && b ? b : e ? e : t};
    for (int i = 0; i < STOKES; i++)
        FITS_TRY(read_column(*file, columns[i], lmax, values + i * (lmax + 1), cause));
    return FITS_OK;
}

fits_status beam_file_read(const char *path, int64_t lmax, double *values, fits_cause *cause) {
    map_file file = {.path = path};
    FITS_TRY(source_open(path, &file.source, cause));
    const fits_status status = read_beam(&file, lmax, values, cause);
    source_close(file.source);
    return status;
}

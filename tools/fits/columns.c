#include "columns.h"

#include "failure.h"
#include "table.h"

#include <string.h>

enum { LISTING_BYTES = 2048 };

/* Only PIXEL itself numbers pixels whatever its type, and is then refused if that is wrong. */
static column_meaning meaning_at(const map_file *file, int column) {
    char name[FITS_TEXT_BYTES];
    column_keyword(file, "TTYPE", column, name);
    const column_meaning meaning = meaning_of(name);
    if (meaning >= MEANS_PIXEL && !is_integer_type(form_of(file, column).type) &&
        strcasecmp(name, "PIXEL") != 0)
        return MEANS_UNKNOWN;
    return meaning;
}

int column_meaning_first(const map_file *file, column_meaning meaning) {
    for (int column = 1; column <= column_count(file); column++)
        if (meaning_at(file, column) == meaning)
            return column;
    return 0;
}

/* 0 after the last. */
static int next_map_column(const map_file *file, int column) {
    while (++column <= column_count(file))
        if (column != file->pixel_column && column != file->row_number_column &&
            (meaning_at(file, column) < MEANS_PIXEL || column_count(file) == 1))
            return column;
    return 0;
}

int unnamed_first_column(const map_file *file) {
    const int first = next_map_column(file, 0);
    return first && meaning_at(file, first) == MEANS_UNKNOWN ? first : 0;
}

static void list_columns(const map_file *file, char listing[LISTING_BYTES]) {
    *listing = '\0';
    int used = 0;
    for (int column = next_map_column(file, 0), number = 1; column && used < LISTING_BYTES;
         column = next_map_column(file, column), number++) {
        char name[FITS_TEXT_BYTES];
        column_keyword(file, "TTYPE", column, name);
        used += snprintf(listing + used, (size_t)(LISTING_BYTES - used), "%s%d (%s)",
                         used ? ", " : "", number, name);
    }
}

/* The first, unless it is named for counts, noise, Q or U and another for the intensity. */
static int default_column(const map_file *file) {
    const int first = next_map_column(file, 0);
    const int intensity = column_meaning_first(file, MEANS_I);
    const column_meaning meaning = meaning_at(file, first);
    const bool yields = meaning == MEANS_ANCILLARY || meaning == MEANS_Q || meaning == MEANS_U;
    return intensity && yields ? intensity : first;
}

static int find_column(const map_file *file, const char *wanted) {
    for (int column = next_map_column(file, 0), number = 1; column;
         column = next_map_column(file, column), number++) {
        char name[FITS_TEXT_BYTES];
        char digits[16];
        column_keyword(file, "TTYPE", column, name);
        snprintf(digits, sizeof digits, "%d", number);
        if (!strcmp(wanted, digits) || !strcasecmp(wanted, name))
            return column;
    }
    return 0;
}

fits_status choose_column(const map_file *file, const char *wanted, int *column,
                          fits_cause *cause) {
    *column = wanted ? find_column(file, wanted) : default_column(file);
    if (*column)
        return FITS_OK;
    if (!next_map_column(file, 0))
        return BAD_FILE(cause, file->path,
                        "it lists pixel numbers and no values, so it can serve only as a mask");
    char listing[LISTING_BYTES];
    list_columns(file, listing);
    return BAD_FILE(cause, file->path, "no column '%s'; it has %s", wanted, listing);
}

static fits_status choose_listed(const map_file *file, const char *list, int columns[STOKES],
                                 fits_cause *cause) {
    int count = 1;
    for (const char *c = list; *c; c++)
        count += *c == ',';
    if (count > STOKES)
        return BAD_FILE(cause, file->path, "'%s' lists %d columns, not I,Q,U or Q,U", list, count);
    for (int i = STOKES - count; i < STOKES; i++) {
        char wanted[FITS_TEXT_BYTES];
        const size_t length = strcspn(list, ",");
        snprintf(wanted, sizeof wanted, "%.*s", (int)length, list);
        FITS_TRY(choose_column(file, wanted, &columns[i], cause));
        list += length + 1;
    }
    return FITS_OK;
}

/* A table can hold several sets. This is the one named like the partner, or else the first after
 * it, or else the first. */
static int find_stokes(const map_file *file, column_meaning meaning, int partner) {
    char names[2][FITS_TEXT_BYTES];
    column_keyword(file, "TTYPE", partner, names[0]);
    int best = 0;
    int best_score = -1;
    for (int column = next_map_column(file, 0); column; column = next_map_column(file, column)) {
        column_keyword(file, "TTYPE", column, names[1]);
        const int score = 2 * same_stokes_set(names[0], names[1]) + (column >= partner);
        if (meaning_at(file, column) == meaning && score > best_score) {
            best = column;
            best_score = score;
        }
    }
    return best;
}

/* HEALPix goes by place, which stands where the names say nothing against it. */
static bool choose_by_place(const map_file *file, int first, int columns[STOKES]) {
    for (int i = 0, column = first; i < STOKES; i++, column = next_map_column(file, column)) {
        if (!column)
            return false;
        const int meaning = (int)meaning_at(file, column);
        if (meaning != MEANS_UNKNOWN && meaning != MEANS_I + i)
            return false;
        columns[i] = column;
    }
    return true;
}

fits_status choose_stokes(const map_file *file, const char *wanted, int columns[STOKES],
                          fits_cause *cause) {
    columns[0] = 0;
    if (wanted && strchr(wanted, ',') && !find_column(file, wanted))
        return choose_listed(file, wanted, columns, cause);
    int first = 0;
    FITS_TRY(choose_column(file, wanted, &first, cause));
    /* A column named I goes with Q and U, unless they come straight after another map. */
    const int intensity = column_meaning_first(file, MEANS_I);
    if (!wanted && intensity && column_meaning_first(file, MEANS_Q) &&
        meaning_at(file, next_map_column(file, first)) != MEANS_Q)
        first = intensity;
    const column_meaning meaning = meaning_at(file, first);
    if (meaning != MEANS_Q && meaning != MEANS_U && (wanted || meaning != MEANS_ANCILLARY))
        columns[0] = first;
    columns[1] = find_stokes(file, MEANS_Q, first);
    columns[2] = columns[1] ? find_stokes(file, MEANS_U, columns[1]) : 0;
    if (columns[2] || choose_by_place(file, first, columns))
        return FITS_OK;
    char listing[LISTING_BYTES];
    list_columns(file, listing);
    return FITS_FAIL(FITS_NO_POLARISATION, cause, file->path,
                     "no Q or U among its columns, which are %s", listing);
}

#include "screen.h"

#include "failure.h"

#include <errno.h>
#include <fitsio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CARD = 80, MOST_CARDS = 100000, MOST_COLUMNS = 999 /* the standard's */ };

static bool read_card(int descriptor, int64_t at, char card[CARD]) {
    return pread(descriptor, card, CARD, at) == CARD;
}

static bool has_key(const char *card, const char *key) {
    if (!strncmp(card, "HIERARCH", strlen("HIERARCH")))
        card += strlen("HIERARCH");
    card += strspn(card, " ");
    return !strncasecmp(card, key, strlen(key)) && strchr(" =", card[strlen(key)]);
}

bool fits_starts_extension(int descriptor, int64_t at) {
    char card[CARD + 1] = "";
    return at <= INT64_MAX / 2 && read_card(descriptor, at, card) && has_key(card, "XTENSION");
}

static bool starts_table(int descriptor, int64_t at) {
    char card[CARD + 1] = "";
    char value[FLEN_VALUE];
    int status = 0;
    return read_card(descriptor, at, card) && fits_parse_value(card, value, NULL, &status) == 0 &&
           strstr(value, "TABLE");
}

static bool holds_count(char *card, const char *key) {
    char value[FLEN_VALUE];
    int status = 0;
    if (strcspn(card, " =") != strlen(key) || strncmp(card, key, strlen(key)) != 0 ||
        fits_parse_value(card, value, NULL, &status) != 0)
        return false;
    char *end = NULL;
    errno = 0;
    return strtoll(value, &end, 10) >= 0 && errno == 0 && end != value && *end == '\0';
}

/* CFITSIO, as of 4.6.3, goes on after a fault in these cards, with an uninitialised number of
 * columns for which it fills memory. */
static fits_status screen_table_sizes(const char *path, int descriptor, int64_t start,
                                      fits_cause *cause) {
    static const char *const keys[] = {"BITPIX", "NAXIS",  "NAXIS1", "NAXIS2",
                                       "PCOUNT", "GCOUNT", "TFIELDS"};
    char card[CARD + 1] = "";
    for (int i = 0; i < (int)(sizeof keys / sizeof *keys); i++)
        if (read_card(descriptor, start + (int64_t)(i + 1) * CARD, card) &&
            !holds_count(card, keys[i]))
            return BAD_FILE(
                cause, path,
                "a table's header is damaged: card %d must give %s as a whole number, 0 or more",
                i + 2, keys[i]);
    return FITS_OK;
}

/* On reaching a header, CFITSIO fills memory for as many columns as it claims, and divides by the
 * sizes that a tile-compressed image claims. */
fits_status fits_screen_header(const char *path, int descriptor, int64_t start, fits_cause *cause) {
    if (!fits_starts_extension(descriptor, start))
        return FITS_OK;
    if (starts_table(descriptor, start))
        FITS_TRY(screen_table_sizes(path, descriptor, start, cause));
    char card[CARD + 1] = "";
    for (int64_t i = 1;
         read_card(descriptor, start + i * CARD, card) && strncmp(card, "END ", 4) != 0; i++) {
        const char *value = card + strcspn(card, "=");
        value += strspn(value, "= '");
        if (i == MOST_CARDS)
            return BAD_FILE(cause, path, "a header has more than %d cards", MOST_CARDS);
        if (has_key(card, "TFIELDS") && strtod(value, NULL) > MOST_COLUMNS)
            return BAD_FILE(cause, path, "a table claims more than %d columns", MOST_COLUMNS);
        if (has_key(card, "ZIMAGE") && *value != 'F')
            return BAD_FILE(cause, path, "it holds a tile-compressed image; funpack it first");
    }
    return FITS_OK;
}

/* Writes a HEALPix FITS file byte by byte, sharing no code with the reader.
 *
 *   write_map FILE [setting=VALUE]... [KEYWORD=VALUE]...
 *
 * A value depends only on where its pixel lies, so every form holds the same sky. An upper-case
 * argument replaces a header card, or with an empty value drops it. The settings are in main. */
#include "support.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 2880, CARD = 80, TEXT_WIDTH = 25 };

typedef struct position {
    double z, phi;
} position;

static char **arguments;
static FILE *out;

static const char *setting(const char *key, const char *fallback) {
    for (char **word = arguments; *word; word++)
        if (!strncmp(*word, key, strlen(key)) && (*word)[strlen(key)] == '=')
            return *word + strlen(key) + 1;
    return fallback;
}

static int64_t number_setting(const char *key, const char *fallback) {
    return strtoll(setting(key, fallback), NULL, 10);
}

static position ring_position(int64_t nside, int64_t pixel) {
    for (int64_t ring = 1;; ring++) {
        const int64_t from_pole = ring < 2 * nside ? ring : 4 * nside - ring;
        const int64_t length = 4 * (from_pole < nside ? from_pole : nside);
        if (pixel >= length) {
            pixel -= length;
            continue;
        }
        const double t = (double)from_pole / (double)nside;
        const double z = t < 1 ? 1 - t * t / 3 : (4 - 2 * t) / 3;
        const double shift = t < 1 || (ring - nside) % 2 == 0 ? 0.5 : 0;
        return (position){ring < 2 * nside ? z : -z,
                          2 * M_PI * ((double)pixel + shift) / (double)length};
    }
}

/* Walks the quadtree in the plane of the HEALPix projection, in units of pi / 4, then projects. */
static position nest_position(int64_t nside, int64_t pixel) {
    const int64_t face = pixel / (nside * nside);
    const int64_t row = face / 4;
    const double centre = (double)(2 * (face % 4) + (row != 1));
    double east = 0;
    double north = (double)(1 - row);
    double step = 0.5;
    for (int64_t children = nside * nside / 4; children > 0; children /= 4) {
        const int64_t child = pixel / children % 4; /* south, east, west, north */
        east += step * ((child == 1) - (child == 2));
        north += step * ((child == 3) - (child == 0));
        step /= 2;
    }
    if (fabs(north) <= 1)
        return (position){2 * north / 3, M_PI / 4 * (centre + east)};
    const double t = 2 - fabs(north);
    return (position){copysign(1 - t * t / 3, north), M_PI / 4 * (centre + east / t)};
}

static bool in_hole(position at) {
    return sin(3 * at.phi + 4 * at.z + 0.1) > 0.6;
}

/* "ripple" and "swirl" are whole numbers, which every column type holds exactly. */
static double field_value(const char *field, position at) {
    if (!strcmp(field, "ripple"))
        return round(200 + 900 * sin(7 * at.z + 5 * at.phi) * cos(11 * at.z - 2 * at.phi + 0.3));
    if (!strcmp(field, "swirl"))
        return round(500 * cos(9 * at.z * at.z + 3 * at.phi + 0.2));
    if (!strcmp(field, "z"))
        return at.z;
    if (!strcmp(field, "mask"))
        return !in_hole(at);
    return strtod(field, NULL);
}

__attribute__((format(printf, 2, 3))) static void card(const char *key, const char *format, ...) {
    char usual[CARD];
    va_list values;
    va_start(values, format);
    vsnprintf(usual, sizeof usual, format, values);
    va_end(values);
    const char *value = setting(key, usual);
    if (*value == '\'')
        fprintf(out, "%-8s= %-70s", key, value);
    else if (*value)
        fprintf(out, "%-8s= %20s%50s", key, value, "");
}

static void pad(int byte) {
    while (ftell(out) % BLOCK)
        fputc(byte, out);
}

static void end_header(void) {
    fputs("END", out);
    pad(' ');
}

/* Type T stands for a number in an ASCII table. */
static int type_bytes(char type) {
    if (type == 'T')
        return TEXT_WIDTH;
    return strchr("BL", type) ? 1 : type == 'I' ? 2 : strchr("EJ", type) ? 4 : 8;
}

static void put_value(char type, double value) {
    if (type == 'T') {
        fprintf(out, "%*.4E", TEXT_WIDTH, value);
        return;
    }
    const union {
        double real;
        uint64_t bits;
    } wide = {value};
    const union {
        float real;
        uint32_t bits;
    } narrow = {(float)value};
    uint64_t bits = type == 'D' ? wide.bits : narrow.bits;
    if (type == 'L')
        bits = value != 0 ? 'T' : 'F';
    else if (type != 'D' && type != 'E')
        bits = (uint64_t)(int64_t)value;
    for (int byte = type_bytes(type) - 1; byte >= 0; byte--)
        fputc((int)(bits >> 8 * byte & 0xff), out);
}

typedef struct table {
    int64_t nside, cell, count;
    int64_t *pixels;
    position (*locate)(int64_t nside, int64_t pixel);
    char type, index_type;
    const char *fields[2];
    const char *holes;
} table;

static void column_cards(int column, const char *name, int64_t cell, char type) {
    char key[24];
    snprintf(key, sizeof key, "TTYPE%d", column);
    card(key, "'%s'", name);
    snprintf(key, sizeof key, "TFORM%d", column);
    if (type == 'T') {
        card(key, "'D%d.4'", TEXT_WIDTH);
        snprintf(key, sizeof key, "TBCOL%d", column);
        card(key, "%d", (column - 1) * TEXT_WIDTH + 1);
    } else {
        card(key, "'%" PRId64 "%c'", cell, type);
    }
    snprintf(key, sizeof key, "TUNIT%d", column);
    card(key, "'K'");
}

static void write_headers(const table *t) {
    const int indexed = t->index_type != 0;
    card("SIMPLE", "T");
    fprintf(out, "BITPIX  = %20d%50sNAXIS   = %20d%50s", 8, "", 0, "");
    card("EXTEND", "T");
    end_header();
    card("XTENSION", t->type == 'T' ? "'TABLE   '" : "'BINTABLE'");
    card("BITPIX", "8");
    card("NAXIS", "2");
    card("NAXIS1", "%" PRId64,
         t->cell * (2 * type_bytes(t->type) + (indexed ? type_bytes(t->index_type) : 0)));
    card("NAXIS2", "%" PRId64, t->count / t->cell);
    card("PCOUNT", "0");
    card("GCOUNT", "1");
    card("TFIELDS", "%d", 2 + indexed);
    if (indexed)
        column_cards(1, "PIXEL", t->cell, t->index_type);
    column_cards(1 + indexed, "FIRST", t->cell, t->type);
    column_cards(2 + indexed, "SECOND", t->cell, t->type);
    card("PIXTYPE", "'HEALPIX'");
    card("ORDERING", t->locate == nest_position ? "'NESTED'" : "'RING'");
    card("NSIDE", "%" PRId64, t->nside);
    card("INDXSCHM", indexed ? "'EXPLICIT'" : "'IMPLICIT'");
    const char *const optional[] = {"OBJECT", "POLCCONV", "BAD_DATA",
                                    "TNULL1", "COORDSYS", "DATASUM"};
    for (size_t i = 0; i < sizeof optional / sizeof *optional; i++)
        card(optional[i], "%s", "");
    end_header();
}

static void write_rows(const table *t) {
    const char *forced_index = setting("every_index", NULL);
    for (int64_t first = 0; first + t->cell <= t->count; first += t->cell) {
        for (int64_t i = first; t->index_type && i < first + t->cell; i++)
            put_value(t->index_type,
                      forced_index ? strtod(forced_index, NULL) : (double)t->pixels[i]);
        for (int column = 0; column < 2; column++) {
            for (int64_t i = first; i < first + t->cell; i++) {
                const position at = t->locate(t->nside, t->pixels[i]);
                const bool hidden = t->holes && in_hole(at);
                put_value(t->type, field_value(hidden ? t->holes : t->fields[column], at));
            }
        }
    }
    pad(t->type == 'T' ? ' ' : 0);
}

int main(int argc, char **argv) {
    EXPECT(argc >= 2);
    arguments = argv + 2;
    table t = {
        .nside = number_setting("nside", "16"),
        .cell = number_setting("cell", "1"),
        .locate = strcmp(setting("order", "ring"), "nest") ? ring_position : nest_position,
        .type = *setting("type", "E"),
        .index_type = *setting("index", ""), /* I, J or K makes a partial sky */
        .fields = {setting("first", "ripple"), setting("second", "swirl")},
        .holes = setting("holes", NULL), /* the value in them, or "absent" */
    };
    const int64_t pixels = 12 * t.nside * t.nside;
    t.pixels = calloc((size_t)pixels, sizeof *t.pixels);
    EXPECT(t.pixels);
    for (int64_t i = 0; i < pixels; i++) {
        const int64_t pixel = t.index_type ? pixels - 1 - i : i;
        if (!t.holes || strcmp(t.holes, "absent") != 0 || !in_hole(t.locate(t.nside, pixel)))
            t.pixels[t.count++] = pixel;
    }
    out = fopen(argv[1], "wb");
    EXPECT(out);
    write_headers(&t);
    write_rows(&t);
    EXPECT(fclose(out) == 0);
    free(t.pixels);
    return 0;
}

#include "escape.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* Bytes in the printable UTF-8 character that starts here; 0 if none does. */
static size_t printable_length(const unsigned char *text) {
    static const uint32_t least_code[] = {0, 0, 0xa0, 0x800, 0x10000};
    if (*text < 0x80)
        return *text >= ' ' && *text != 0x7f;
    if (*text < 0xc0 || *text >= 0xf8)
        return 0;
    const size_t length = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;
    uint32_t code = *text & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    const bool barred = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff;
    return code >= least_code[length] && code <= 0x10ffff && !barred ? length : 0;
}

typedef const char *const escape_table[0x80];

static void put_escaped(FILE *out, const char *text, escape_table escapes) {
    for (const unsigned char *next = (const unsigned char *)text; *next;) {
        const size_t length = printable_length(next);
        if (*next < 0x80 && escapes[*next])
            fputs(escapes[*next], out);
        else if (length)
            fwrite(next, 1, length, out);
        else
            fputc('?', out);
        next += length ? length : 1;
    }
}

void put_json_string(FILE *out, const char *text) {
    static escape_table escapes = {['"'] = "\\\"", ['\\'] = "\\\\", ['\n'] = "\\n", ['\t'] = "\\t"};
    if (!text) {
        fputs("null", out);
        return;
    }
    fputc('"', out);
    put_escaped(out, text, escapes);
    fputc('"', out);
}

void put_json_number(FILE *out, double number) {
    if (isfinite(number))
        fprintf(out, "%.6g", number);
    else
        fputs("null", out);
}

void put_xml_text(FILE *out, const char *text) {
    static escape_table escapes = {
        ['"'] = "&quot;", ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['\n'] = "&#10;"};
    put_escaped(out, text, escapes);
}

void put_single_line(FILE *out, const char *text) {
    static escape_table escapes = {0};
    put_escaped(out, text, escapes);
}

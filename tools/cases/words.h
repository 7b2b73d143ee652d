/* Reading a case's name from left to right. Each moves `text` past what it takes. */
#ifndef GEODET_TOOLS_CASES_WORDS_H
#define GEODET_TOOLS_CASES_WORDS_H

#include "cases.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Only where a slash or the end follows it. */
static inline bool take_word(const char **text, const char *word) {
    const size_t length = strlen(word);
    if (strncmp(*text, word, length) != 0 || ((*text)[length] != '/' && (*text)[length] != '\0'))
        return false;
    *text += length;
    return true;
}

static inline bool take_number(const char **text, const char *prefix, int64_t *number) {
    const size_t length = strlen(prefix);
    if (strncmp(*text, prefix, length) != 0)
        return false;
    const size_t digits = strspn(*text + length, "0123456789");
    if (digits == 0 || digits > 9)
        return false;
    *number = strtoll(*text + length, NULL, 10);
    *text += length + digits;
    return true;
}

/* A slash and one of `words`, which end with null. Gives its position, or -1. */
static inline int take_choice(const char **text, const char *const *words) {
    const char *rest = *text + 1;
    for (int choice = 0; **text == '/' && words[choice]; choice++) {
        if (take_word(&rest, words[choice])) {
            *text = rest;
            return choice;
        }
    }
    return -1;
}

#endif

/* Reading a case's name from left to right. Each moves `text` past what it takes. */
#pragma once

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

/* The unread rest of a name. Once something that must be there is not, it is bad. */
typedef struct name_reader {
    const char *rest;
    bool bad;
} name_reader;

/* These must come next. The words end with a null, and the result is a position among them. */
int name_choice(name_reader *name, const char *const *words);
int64_t name_number(name_reader *name, const char *prefix);
geodet_dtype name_dtype(name_reader *name);

/* The options that end a name: [/i32][/missing][/special][/unaligned] */
typedef struct common_options {
    geodet_dtype index_dtype;
    bool missing; /* one index in five is -1 */
    bool special;
    bool unaligned;
} common_options;

common_options name_finish(name_reader *name);

/* Fills the entry of a case that reads or writes about so many elements. */
bool case_describe(const char *text, double elements, test_case *entry);

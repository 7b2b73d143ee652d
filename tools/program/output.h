/* Output files that appear whole or not at all. Each function dies on failure. */
#pragma once

#include "support/cli.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct output_file {
    FILE *stream; /* in memory, until output_commit */
    const char *path;
    bool replace;
    char *bytes;
    size_t size;
} output_file;

/* Finds out now, before any long work, whether the file can be written. It creates nothing. The
 * struct must stay where it is until it is committed. */
void output_open(output_file *file, const char *path, bool replace);

/* The same, but it refuses to replace an input, and a name that promises compression. */
void output_open_beside(output_file *file, const char *path, bool replace, cli_operands inputs);

void output_commit(output_file *file);

/* The file name's last dot and what follows; "" if it has none. */
const char *path_suffix(const char *path);

/* Whether two paths name one file, which need not exist yet. */
bool same_file(const char *a, const char *b);

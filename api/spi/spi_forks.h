/* A forked child inherits libgomp's pool without its threads, and would wait for them for ever. So
 * the one file of a back end that counts threads includes this, and uses one if `spi_forked`. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool spi_forked;

static inline void spi_note_fork(void) {
    spi_forked = true;
}

/* The fork may have come before this plug-in was loaded. Linux remembers, until an exec. */
static inline bool spi_was_forked(void) {
    enum { FLAGS_FIELD = 9, FORKED_WITHOUT_EXEC = 0x40 };
    char line[1024];
    FILE *file = fopen("/proc/self/stat", "re");
    if (!file)
        return false;
    const char *field = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    (void)fclose(file);
    for (int number = 2; field && number < FLAGS_FIELD; number++)
        field = strchr(field + 1, ' ');
    return field && (strtoul(field, NULL, 10) & FORKED_WITHOUT_EXEC);
}

__attribute__((constructor)) static void spi_watch_for_forks(void) {
    spi_forked = spi_was_forked();
    pthread_atfork(NULL, NULL, spi_note_fork);
}

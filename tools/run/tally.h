/* The calls that the processes of a run have counted, in the files of one folder. */
#pragma once

#include <stdint.h>
#include <stdio.h>

/* The files hold these; geodet/compat/_redirect/tally.py writes them. */
typedef struct tally_entry {
    uint64_t calls;
    char name[120];
} tally_entry;

typedef struct tally {
    tally_entry *entries; /* each name once, in order */
    size_t count;
} tally;

/* The caller frees the name. */
char *tally_make_folder(void);

/* Sums the folder's files, and removes it. The caller frees the entries. */
tally tally_collect(const char *folder);

/* For a run around this one. Its folder may be gone, or on another machine. */
void tally_store(const char *folder, tally calls);

void tally_print_json(FILE *out, tally calls);
void tally_print_summary(FILE *out, tally calls);

/* The findings of `geodet diff`, as text, JSON and JUnit XML. */
#pragma once

#include <geodet/check.h>

#include <stdbool.h>
#include <stdio.h>

typedef enum diff_outcome { DIFF_PASSED, DIFF_FAILED, DIFF_SKIPPED, DIFF_OUTCOMES } diff_outcome;

typedef struct diff_result {
    const char *backend;
    const char *name;
    diff_outcome outcome;
    bool compared; /* the report is filled; else the message says why not */
    geodet_report report;
    char message[512];
    double seconds;
    int64_t runs; /* with --streams */
    /* The rest is for a case across ranks. */
    const char *launcher; /* what a replay has before the program, and after `diff` */
    const char *flags;
    bool inapplicable;   /* a skip that no device would mend */
    const char *verdict; /* of a failure */
    char *details;       /* likewise: whole lines, which the result owns */
    int32_t rank;        /* the one that did worst, whose report this is */
    int64_t tile;        /* the one that it is the root of; -1 if none */
} diff_result;

typedef struct diff_log {
    diff_result *results;
    size_t count;
    size_t totals[DIFF_OUTCOMES];
} diff_log;

/* Sets the outcome of a call that has just returned `status` on this thread. */
void diff_settle(diff_result *result, geodet_status status);

void diff_print_result(FILE *out, const diff_result *result);

/* Stands for `count` results that differ only in name. */
void diff_print_absence(FILE *out, const diff_result *result, size_t count);

void diff_print_totals(FILE *out, const diff_log *log);

void diff_write_json(FILE *out, const diff_log *log);

void diff_write_junit(FILE *out, const diff_log *log);

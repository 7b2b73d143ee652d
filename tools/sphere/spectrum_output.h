/* What `geodet spectrum` was asked and has found, as text, a FITS table or a plot. */
#pragma once

#include "corrections.h"
#include "estimate.h"
#include "sky.h"

#include "program/output.h"

typedef struct spectrum_request {
    cli_operands paths;
    map_request map;
    const char *second_column;
    const char *mask;
    const char *backend;
    const char *output;
    const char *plot;
    estimator job;
    window_request windows;
    int64_t bin_width;
    bool remove_monopole;
    bool remove_dipole;
    bool ignore_coordsys;
    bool force;
} spectrum_request;

typedef struct spectrum_result {
    const spectrum_request *request;
    map_file files[MOST_MAPS];
    int count;
    const map_file *last_sky; /* its first */
    sky loaded;
    estimator job;
    double *values;
    bins binned; /* empty unless asked for */
    char *unit;
} spectrum_result;

/* The '#' lines alone, or with the rows. */
void spectrum_print_header(FILE *out, const spectrum_result *result);
void spectrum_print_text(FILE *out, const spectrum_result *result);

/* Both commit the file. */
void spectrum_write_table(output_file *file, const spectrum_result *result);
void spectrum_write_plot(output_file *file, const spectrum_result *result);

/* The commands' side of the FITS library: its options, and ending the program when it fails. */
#pragma once

#include "fits/fits.h"
#include "support/cli.h"

/* For what a file leaves open. */
#define HEADER_OPTIONS(request)                                                                    \
    {"ordering", "ORDER", "ring or nest, for a file that has no ORDERING",                         \
     .text = &(request).ordering},                                                                 \
    {                                                                                              \
        "ignore-checksum", NULL, "go on if the pixels do not match DATASUM",                       \
            .flag = &(request).ignore_checksum                                                     \
    }

/* Those, and which map to read. */
#define MAP_OPTIONS(request)                                                                       \
    {"column", "COLUMN", "the column to read, by name or counting from 1",                         \
     .text = &(request).column},                                                                   \
        {"hdu", "HDU",                                                                             \
         "the table to read, by name or counting extensions\nfrom 1 (default: the first map)",     \
         .text = &(request).hdu},                                                                  \
        {"nside",                                                                                  \
         "N",                                                                                      \
         "for a multi-order map (default: its finest)",                                            \
         .number = &(request).nside,                                                               \
         .least = 1,                                                                               \
         .most = FITS_LARGEST_NSIDE},                                                              \
        HEADER_OPTIONS(request)

/* Whether the value of that option is "nest" and not "ring". Dies if it is neither. */
bool parse_order(const char *option, const char *value);

/* Dies with the cause, and the option that can settle it, unless the status is FITS_OK. */
void require_fits(fits_status status, const fits_cause *cause);

/* map_file_open, but it dies on failure. Gives the count. */
int open_maps(const char *path, const map_request *request, map_file *files);

/* map_file_read likewise, with progress. It closes the file. */
void read_map(map_file *file, double *values);

/* "" where HEALPix's own programs have written "unknown". */
const char *known_unit(const map_file *file);

/* A `#` line that says which were read. */
void print_columns(const map_file *files, int count);

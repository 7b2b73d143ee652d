/* The formats of the files that the program writes, as their names give them. */
#pragma once

typedef enum file_format { FORMAT_OTHER, FORMAT_FITS, FORMAT_PNG, FORMAT_SVG } file_format;

file_format format_of_path(const char *path);

/* Dies if the name ends as another format's would. A null path, or one with no suffix, passes. */
void require_format(const char *path, file_format format);

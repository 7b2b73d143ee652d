#include "map_options.h"

#include "support/escape.h"
#include "support/progress.h"

#include <inttypes.h>
#include <strings.h>

bool parse_order(const char *option, const char *value) {
    const bool nested = !strcasecmp(value, "nest") || !strcasecmp(value, "nested");
    if (!nested && strcasecmp(value, "ring") != 0)
        die_of_usage("--%s is '%s', expected ring or nest", option, value);
    return nested;
}

void require_fits(fits_status status, const fits_cause *cause) {
    static const char *const advice[] = {
        [FITS_BAD_FILE] = "",
        [FITS_NO_RESOURCE] = "",
        [FITS_NO_ORDERING] = "; say which it is with --ordering ring or --ordering nest",
        [FITS_NO_POLARISATION] = "; if some are, list them as --column I,Q,U or --column Q,U",
        [FITS_BAD_CHECKSUM] = "; --ignore-checksum goes on"};
    if (status != FITS_OK)
        die("%s%s", cause->text, advice[status]);
}

int open_maps(const char *path, const map_request *request, map_file *files) {
    if (request->ordering)
        parse_order("ordering", request->ordering);
    fits_cause cause;
    int count = 0;
    require_fits(map_file_open(path, request, files, &count, &cause), &cause);
    if (request->nside && files->nside != request->nside)
        die("%s has nside %" PRId64 ", and --nside changes only a multi-order map", path,
            files->nside);
    return count;
}

const char *known_unit(const map_file *file) {
    return strcasecmp(file->unit, "unknown") ? file->unit : "";
}

void print_columns(const map_file *files, int count) {
    fputs(count > 1 ? "# columns" : "# column", stdout);
    for (int i = 0; i < count; i++) {
        fputs(i ? ", " : " ", stdout);
        put_single_line(stdout, files[i].column_name);
    }
    putchar('\n');
}

static void show_progress(double share) {
    progress_update(NULL, share);
}

void read_map(map_file *file, double *values) {
    fits_cause cause;
    progress_begin("reading %s", file->path);
    require_fits(map_file_read(file, values, show_progress, &cause), &cause);
    progress_end();
    map_file_close(file);
}

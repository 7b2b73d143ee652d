/* Real clouds, from files. */
#include "buffer.h"
#include "points.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static FILE *open_scan(const char *scan) {
    const char *folder = getenv("GEODET_TEST_DATA");
    char path[PATH_MAX];
    if (!folder || !*folder ||
        snprintf(path, sizeof path, "%s/clouds/%s.xyz.f32", folder, scan) >= (int)sizeof path)
        return NULL;
    return fopen(path, "rbe");
}

bool points_scan_exists(const char *scan) {
    FILE *file = open_scan(scan);
    return file && fclose(file) == 0;
}

void points_read_scan(const geodet_array *points, const char *scan) {
    FILE *file = open_scan(scan);
    if (!file)
        die("cannot read clouds/%s.xyz.f32 in the folder that GEODET_TEST_DATA names", scan);
    for (int64_t row = 0; row < points->shape[0]; row++) {
        float at[3];
        if (fread(at, sizeof at, 1, file) != 1)
            die("the scan %s has %" PRId64 " points, expected %" PRId64, scan, row,
                points->shape[0]);
        for (int64_t axis = 0; axis < points->shape[1] && axis < 3; axis++)
            array_set(points, row * points->shape[1] + axis, at[axis]);
    }
    (void)fclose(file);
}

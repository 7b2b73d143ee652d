#include "region.h"

#include "failure.h"
#include "orders.h"
#include "table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK = 1 << 16, DEEPEST_ORDER = 29 };

typedef struct region {
    bool is_disc;
    double longitude, latitude, radius; /* of a disc, in radians */
    map_file grid;                      /* else the region is one pixel of this */
    int64_t pixel;
} region;

/* Reads numbers with commas between them and a bracket after. */
static bool parse_numbers(const char *text, double *numbers, int count) {
    for (int i = 0; i < count; i++) {
        char *end = NULL;
        numbers[i] = strtod(text, &end);
        const char *mark = end + strspn(end, " ");
        if (end == text || !isfinite(numbers[i]) || *mark != (i + 1 < count ? ',' : ')'))
            return false;
        text = mark + 1;
    }
    return !*text;
}

/* What follows the prefix; null if the text starts otherwise. */
static const char *after(const char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static bool parse_region(const char *text, region *parsed) {
    double numbers[3];
    const char *disc = after(text, "DISK(");
    if (disc && parse_numbers(disc, numbers, 3)) {
        const double degree = M_PI / 180;
        *parsed = (region){.is_disc = true,
                           .longitude = numbers[0] * degree,
                           .latitude = numbers[1] * degree,
                           .radius = numbers[2] * degree};
        return true;
    }
    const char *nested = after(text, "HPX_PIXEL(NESTED,");
    const char *rest = nested ? nested : after(text, "HPX_PIXEL(RING,");
    if (!rest || !parse_numbers(rest, numbers, 2) || numbers[0] < 0 || numbers[0] > DEEPEST_ORDER ||
        numbers[1] < 0 || numbers[1] >= 12 * exp2(2 * floor(numbers[0])))
        return false;
    *parsed = (region){.grid = {.nside = INT64_C(1) << (int)numbers[0], .nested = nested},
                       .pixel = (int64_t)numbers[1]};
    return true;
}

static bool disc_holds(const region *disc, const double centre[2]) {
    const double cosine = cos(centre[0]) * sin(disc->latitude) +
                          sin(centre[0]) * cos(disc->latitude) * cos(centre[1] - disc->longitude);
    return cosine >= cos(fmin(disc->radius, M_PI));
}

typedef struct chunk {
    double centres[CHUNK][2];
    int64_t parents[CHUNK];
} chunk;

/* Keeps the pixels whose centres lie in the region. */
static fits_status keep_inside(const map_file *file, const region *area, chunk *part,
                               int64_t *pixels, int64_t *count, fits_cause *cause) {
    for (int64_t first = 0; first < file->pixels; first += CHUNK) {
        const int64_t length = file->pixels - first < CHUNK ? file->pixels - first : CHUNK;
        FITS_TRY(find_centres(file, pixels + first, length, *part->centres, cause));
        if (!area->is_disc)
            FITS_TRY(find_pixels(&area->grid, *part->centres, length, part->parents, cause));
        for (int64_t i = 0; i < length; i++)
            if (area->is_disc ? disc_holds(area, part->centres[i])
                              : part->parents[i] == area->pixel)
                pixels[(*count)++] = first + i;
    }
    return FITS_OK;
}

fits_status list_region(const map_file *file, int64_t *pixels, int64_t *count, fits_cause *cause) {
    for (*count = 0; *count < file->pixels; ++*count)
        pixels[*count] = *count;
    char text[FITS_TEXT_BYTES];
    if ((!keyword(file, "HPX_REG", text) && !keyword(file, "HPXREGION", text)) ||
        !strcasecmp(text, "None"))
        return FITS_OK;
    region area;
    if (!parse_region(text, &area))
        return BAD_FILE(
            cause, file->path,
            "HPX_REG is '%s', not DISK(LON,LAT,RADIUS) or HPX_PIXEL(ORDERING,ORDER,PIX)", text);
    area.grid.path = file->path;
    chunk *part = malloc(sizeof *part);
    if (!part)
        return NO_MEMORY(cause, file->path);
    *count = 0;
    const fits_status status = keep_inside(file, &area, part, pixels, count, cause);
    free(part);
    return status;
}

#include "reduced.h"

#include "words.h"

#include <inttypes.h>
#include <math.h>

static const char *const words[] = {NULL, "octahedral", "reduced", "ragged", "lopsided"};

bool reduced_take(const char **text, reduced_kind *kind, int64_t *rings, int64_t *longitudes) {
    for (reduced_kind each = OCTAHEDRAL; each <= LOPSIDED; each++) {
        const char *rest = *text;
        int64_t sizes[2] = {0};
        if (!take_number(&rest, words[each], &sizes[0]) || sizes[0] < 1 || sizes[0] > 1 << 20 ||
            (each != OCTAHEDRAL && (!take_number(&rest, "x", &sizes[1]) || sizes[1] < 1)))
            continue;
        *text = rest;
        *kind = each;
        *rings = each == OCTAHEDRAL ? 2 * sizes[0] : sizes[0];
        *longitudes = each == OCTAHEDRAL ? 4 * sizes[0] + 16 : sizes[1];
        return true;
    }
    return false;
}

void reduced_write(char *text, size_t room, reduced_kind kind, int64_t rings, int64_t longitudes) {
    if (kind == OCTAHEDRAL)
        snprintf(text, room, "/%s%" PRId64, words[kind], rings / 2);
    else
        snprintf(text, room, "/%s%" PRId64 "x%" PRId64, words[kind], rings, longitudes);
}

geodet_status reduced_create(reduced_kind kind, int64_t rings, int64_t longitudes,
                             geodet_grid **grid) {
    if (kind == OCTAHEDRAL)
        return geodet_grid_create_octahedral(rings / 2, grid);
    int64_t *lengths = allocate_zeroed((size_t)rings, sizeof *lengths);
    for (int64_t ring = 0; ring < rings; ring++) {
        const int64_t i = kind == LOPSIDED || 2 * ring < rings ? ring : rings - 1 - ring;
        const double share = kind == REDUCED
                                 ? sin(M_PI * ((double)i + 0.75) / ((double)rings + 0.5))
                                 : fmod(0.618034 * (double)(i + 1), 1);
        lengths[ring] = (int64_t)fmax(1, ceil(share * (double)longitudes));
    }
    const geodet_status status = geodet_grid_create_reduced(
        &(geodet_array){lengths, GEODET_INT64, GEODET_HOST, 1, {rings}}, grid);
    free(lengths);
    return status;
}

#include "sky.h"

#include "estimate.h"

#include "support/cli.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Smoothing a mask leaves ripples below 0, and a sharp cut in l overshoots an edge by 9%. */
static const double DEEPEST_RIPPLE = 0.1;

static double *read_weights(map_file *mask) {
    double *weights = allocate_zeroed((size_t)mask->pixels, sizeof *weights);
    read_map(mask, weights);
    double greatest = 0;
    for (int64_t pixel = 0; pixel < mask->pixels; pixel++)
        greatest = fmax(greatest, weights[pixel]);
    for (int64_t pixel = 0; pixel < mask->pixels; pixel++)
        if (weights[pixel] < -DEEPEST_RIPPLE * greatest || isinf(weights[pixel]))
            die("%s: a mask holds weights of 0 or more, or ripples below that, but RING pixel "
                "%" PRId64 " is %g",
                mask->path, pixel, weights[pixel]);
    return weights;
}

static int64_t mark_kept(const map_file *file, const double *values, const double *weights,
                         uint8_t *keep) {
    int64_t kept = 0;
    for (int64_t pixel = 0; pixel < file->pixels; pixel++) {
        keep[pixel] = !isnan(values[pixel]) && (!weights || fabs(weights[pixel]) > 0);
        kept += keep[pixel];
        if (keep[pixel] && isinf(values[pixel]))
            die("%s: RING pixel %" PRId64 " is infinite", file->path, pixel);
    }
    if (kept == 0)
        die("%s: every pixel is masked", file->path);
    return kept;
}

/* Extended precision, since a monopole can be 1e5 times the signal. */
static double subtract_mean(double *values, const uint8_t *keep, int64_t pixels, int64_t kept) {
    long double sum = 0;
    for (int64_t pixel = 0; pixel < pixels; pixel++)
        if (keep[pixel])
            sum += values[pixel];
    const double mean = (double)(sum / kept);
    for (int64_t pixel = 0; pixel < pixels; pixel++)
        values[pixel] -= mean;
    return mean;
}

sky sky_read(map_file *files, int count, map_file *mask, bool remove_monopole) {
    const int64_t pixels = files[0].pixels;
    sky loaded = {.maps = array_create(GEODET_FLOAT64, GEODET_HOST, count, pixels),
                  .keep = array_create(GEODET_BOOL, GEODET_HOST, count, pixels)};
    double *weights = mask ? read_weights(mask) : NULL;
    for (int i = 0; i < count; i++) {
        double *values = (double *)loaded.maps.data + i * pixels;
        uint8_t *keep = (uint8_t *)loaded.keep.data + i * pixels;
        read_map(&files[i], values);
        loaded.kept[i] = mark_kept(&files[i], values, weights, keep);
        loaded.masked |= loaded.kept[i] < pixels;
        if (remove_monopole && !files[i].is_q_or_u)
            loaded.monopole[i] = subtract_mean(values, keep, pixels, loaded.kept[i]);
        for (int64_t pixel = 0; weights && pixel < pixels; pixel++)
            values[pixel] *= weights[pixel];
    }
    free(weights);
    return loaded;
}

void sky_free(sky *loaded) {
    geodet_array_free(&loaded->maps);
    geodet_array_free(&loaded->keep);
}

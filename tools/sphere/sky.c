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

/* A large pixel has the mean of its parts, where a missing weight is 0. It frees the old ones. */
static double *resize_weights(double *weights, const map_file *mask, const map_file *map) {
    for (int64_t pixel = 0; pixel < mask->pixels; pixel++)
        weights[pixel] = isnan(weights[pixel]) ? 0 : weights[pixel];
    double *resized = allocate_zeroed((size_t)map->pixels, sizeof *resized);
    geodet_context_options options;
    geodet_context_options_init(&options, sizeof options);
    options.backend = "cpu";
    geodet_context *context = NULL;
    geodet_grid *from = NULL;
    geodet_grid *to = NULL;
    require_ok(geodet_context_create(&options, &context));
    require_ok(geodet_grid_create_healpix(mask->nside, GEODET_ORDER_RING, &from));
    require_ok(geodet_grid_create_healpix(map->nside, GEODET_ORDER_RING, &to));
    require_ok(geodet_resize(
        context, from, to, GEODET_REDUCTION_MEAN,
        &(geodet_array){weights, GEODET_FLOAT64, GEODET_HOST, 1, {mask->pixels}},
        &(geodet_array){resized, GEODET_FLOAT64, GEODET_HOST, 1, {map->pixels}}, NULL));
    geodet_grid_destroy(to);
    geodet_grid_destroy(from);
    geodet_context_destroy(context);
    free(weights);
    return resized;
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

sky sky_read(map_file *files, int count, map_file *mask, removal low_orders) {
    const int64_t pixels = files[0].pixels;
    sky loaded = {.maps = array_create(GEODET_FLOAT64, GEODET_HOST, count, pixels),
                  .keep = array_create(GEODET_BOOL, GEODET_HOST, count, pixels)};
    double *weights = mask ? read_weights(mask) : NULL;
    if (mask && mask->nside != files->nside)
        weights = resize_weights(weights, mask, files);
    for (int i = 0; i < count; i++) {
        double *values = (double *)loaded.maps.data + i * pixels;
        uint8_t *keep = (uint8_t *)loaded.keep.data + i * pixels;
        read_map(&files[i], values);
        loaded.kept[i] = mark_kept(&files[i], values, weights, keep);
        loaded.masked |= loaded.kept[i] < pixels;
        const removal own = files[i].is_q_or_u ? REMOVE_NOTHING : low_orders;
        if (own == REMOVE_MONOPOLE)
            loaded.removed[i][0] = subtract_mean(values, keep, pixels, loaded.kept[i]);
        if (own == REMOVE_DIPOLE && !subtract_dipole(values, keep, files->nside, loaded.removed[i]))
            die("%s: its %" PRId64 " unmasked pixels do not settle a dipole", files[i].path,
                loaded.kept[i]);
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

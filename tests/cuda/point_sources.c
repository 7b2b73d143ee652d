/* A single pixel beside a pole or on the equator meets the recurrence's double roots, which random
 * maps average away. The error there would grow faster than the bound, so it must have room left.
 */
#include "problem.h"

#include <stdlib.h>
#include <string.h>

static geodet_array analyse_pixel(const char *backend, int64_t nside, int64_t lmax, int64_t batch,
                                  int64_t pixel) {
    geodet_sht_options options = test_sht_options(lmax, GEODET_FLOAT64);
    options.mmax = 1;
    test_problem it = test_problem_create(backend, GEODET_HOST, nside, &options, batch);
    memset(it.map.data, 0, (size_t)test_array_bytes(&it.map));
    ((double *)it.map.data)[pixel] = 1;
    EXPECT_OK(test_analyse(it.plan, &it.map, &it.sets_out, lmax < 4 * nside, NULL, NULL));
    const geodet_array sets = it.sets_out;
    it.sets_out = (geodet_array){0};
    test_problem_destroy(&it);
    return sets;
}

static void compare(int64_t nside, int64_t lmax, int64_t batch) {
    const int64_t pixels[] = {0, 6 * nside * nside};
    for (int i = 0; i < 2; i++) {
        geodet_array ours = analyse_pixel("cuda", nside, lmax, batch, pixels[i]);
        geodet_array exact = analyse_pixel("reference", nside, lmax, 1, pixels[i]);
        const geodet_array first = test_rows(&ours, 0, 1);
        EXPECT_AT_MOST(test_relative_distance(&first, &exact), 1e-15 * (double)(lmax + 64) / 3);
        geodet_array_free(&exact);
        geodet_array_free(&ours);
    }
}

int main(int count, char **arguments) {
    EXPECT(count == 2);
    test_require_gpu(0);
    const int64_t nside = strtol(arguments[1], NULL, 10);
    /* Each float64 kernel, and a grid so small that one warp has both ends. */
    compare(nside, 3 * nside - 1, 1);
    compare(nside, 12 * nside, 1);
    compare(nside, 12 * nside, 3);
    compare(32, 95, 1);
    compare(32, 1000, 1);
    return 0;
}

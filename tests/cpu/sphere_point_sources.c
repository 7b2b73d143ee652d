/* A single pixel beside a pole or on the equator meets the recurrence's double roots, which random
 * maps average away. The error there would grow faster than the bound, so it must have room left.
 */
#include "problem.h"

#include <string.h>

enum { NSIDE = 96, LMAX = 3 * NSIDE - 1, PIXELS = 12 * NSIDE * NSIDE };

static void compare(int32_t spin, int64_t fields, int64_t pixel) {
    const int64_t maps = spin ? 2 : 1;
    geodet_sht_options options = test_sht_options(LMAX, GEODET_FLOAT64);
    options.spin = spin;
    test_problem ours = test_problem_create("cpu", GEODET_HOST, NSIDE, &options, fields * maps);
    test_problem exact = test_problem_create("reference", GEODET_HOST, NSIDE, &options, maps);
    const test_problem *both[] = {&ours, &exact};
    for (int i = 0; i < 2; i++) {
        memset(both[i]->map.data, 0, (size_t)test_array_bytes(&both[i]->map));
        ((double *)both[i]->map.data)[pixel] = 1;
        EXPECT_OK(test_analyse(both[i]->plan, &both[i]->map, &both[i]->sets_out, 4, NULL, NULL));
    }
    const geodet_array first = test_rows(&ours.sets_out, 0, maps);
    EXPECT_AT_MOST(test_relative_distance(&first, &exact.sets_out), 1e-15 * (LMAX + 64) / 6);
    test_problem_destroy(&exact);
    test_problem_destroy(&ours);
}

int main(void) {
    compare(0, 1, PIXELS / 2);
    compare(0, 8, PIXELS / 2);
    compare(2, 1, PIXELS / 2);
    compare(2, 1, 1);
    return 0;
}

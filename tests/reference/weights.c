/* Ring weights, by the two properties that define them: they integrate the even polynomials up to a
 * degree, and no smaller correction does. */
#include "oracle.h"
#include "support.h"

#include <math.h>
#include <stdlib.h>

static geodet_array weights_of(int64_t nside, geodet_weights kind) {
    geodet_grid *grid = NULL;
    EXPECT_OK(geodet_grid_create_healpix(nside, GEODET_ORDER_RING, &grid));
    geodet_array weights = {NULL, GEODET_FLOAT64, GEODET_HOST, 1, {geodet_grid_rings(grid)}};
    EXPECT_OK(geodet_array_allocate(&weights));
    EXPECT_OK(geodet_grid_weights(grid, kind, &weights));
    geodet_grid_destroy(grid);
    return weights;
}

static int64_t ring_length(int64_t nside, int64_t ring) {
    return 4 * (ring < nside ? ring + 1 : nside);
}

static int64_t pair_pixels(int64_t nside, int64_t ring) {
    return ring_length(nside, ring) * (ring == 2 * nside - 1 ? 1 : 2);
}

/* P(l, z) at [l / 2][ring], for the even l up to `degree` and the rings down to the equator. */
static long double *even_polynomials(int64_t nside, int64_t degree) {
    const int64_t rings = 2 * nside;
    long double *table = calloc((size_t)((degree / 2 + 1) * rings), sizeof *table);
    EXPECT(table);
    for (int64_t ring = 0, pixel = 0; ring < rings; pixel += ring_length(nside, ring), ring++) {
        const long double z = pixel_centre(nside, pixel).z;
        long double previous = 0;
        long double value = 1;
        for (int64_t l = 0; l <= degree; l++) {
            if (l % 2 == 0)
                table[l / 2 * rings + ring] = value;
            const long double next = ((2 * l + 1) * z * value - l * previous) / (l + 1);
            previous = value;
            value = next;
        }
    }
    return table;
}

static long double dot(int64_t count, const long double *a, const long double *b) {
    long double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void project_out(int64_t count, long double *from, const long double *along) {
    const long double share = dot(count, from, along) / dot(count, along, along);
    for (int64_t i = 0; i < count; i++)
        from[i] -= share * along[i];
}

/* The shortest solution of A u = b is the one that is a combination of A's rows. */
static void expect_shortest(int64_t rings, int64_t rows, long double *table, long double *u) {
    const long double square = dot(rings, u, u);
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t earlier = 0; earlier < row; earlier++)
            project_out(rings, table + row * rings, table + earlier * rings);
        project_out(rings, u, table + row * rings);
    }
    EXPECT_AT_MOST((double)sqrtl(dot(rings, u, u) / square), 1e-11);
}

static void defining_properties(int64_t nside, int64_t degree) {
    const int64_t rings = 2 * nside;
    geodet_array weights = weights_of(nside, GEODET_WEIGHTS_RING);
    const double *weight = weights.data;
    long double *table = even_polynomials(nside, degree);
    long double *u = calloc((size_t)rings, sizeof *u);
    EXPECT(u);
    for (int64_t ring = 0; ring < rings; ring++) {
        EXPECT(weight[ring] > 0 && weight[ring] == weight[4 * nside - 2 - ring]);
        u[ring] = (long double)weight[ring] * pair_pixels(nside, ring);
    }
    for (int64_t row = 0; row <= degree / 2; row++)
        EXPECT_AT_MOST((double)fabsl(dot(rings, u, table + row * rings) / (4 * M_PIl) - !row),
                       1e-15);
    for (int64_t ring = 0; ring < rings; ring++)
        u[ring] -= M_PIl / (3 * nside * nside) * pair_pixels(nside, ring);
    if (nside <= 128) /* the projection takes cubic time */
        expect_shortest(rings, degree / 2 + 1, table, u);
    free(u);
    free(table);
    geodet_array_free(&weights);
}

int main(void) {
    const int64_t degrees[][2] = {{1, 3},     {2, 2},     {3, 9},      {4, 8},      {8, 24},
                                  {16, 48},   {32, 100},  {33, 99},    {64, 226},   {100, 300},
                                  {128, 454}, {256, 768}, {512, 1700}, {1024, 3500}};
    for (size_t i = 0; i < sizeof degrees / sizeof *degrees; i++)
        defining_properties(degrees[i][0], degrees[i][1]);

    geodet_array uniform = weights_of(3, GEODET_WEIGHTS_DEFAULT);
    for (int64_t ring = 0; ring < uniform.shape[0]; ring++)
        EXPECT(test_real_at(&uniform, ring) == (double)(4 * M_PIl / 108));
    geodet_array_free(&uniform);
    return 0;
}

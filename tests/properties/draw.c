/* Usage: BACKEND SEEDS. Tries every law with so many seeds. */
#include "draw.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ARRAYS = 32 };

static uint64_t state;
static geodet_array arrays[MOST_ARRAYS];
static int array_count;
static char trying[96];

int64_t draw(int64_t least, int64_t most) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return least + (int64_t)(state >> 33) % (most - least + 1);
}

geodet_array blank(geodet_dtype dtype, int64_t ndim, const int64_t *shape) {
    geodet_array array = {NULL, dtype, GEODET_HOST, ndim, {0}};
    memcpy(array.shape, shape, (size_t)ndim * sizeof *shape);
    EXPECT(array_count < MOST_ARRAYS);
    EXPECT_OK(geodet_array_allocate(&array));
    EXPECT_OK(geodet_array_fill(&array, GEODET_FILL_FIRST_POISON, "", 0));
    return arrays[array_count++] = array;
}

geodet_array blank_like(const geodet_array *model) {
    return blank(model->dtype, model->ndim, model->shape);
}

geodet_array drawn(geodet_dtype dtype, int64_t least, int64_t most, int64_t ndim,
                   const int64_t *shape) {
    const geodet_array array = blank(dtype, ndim, shape);
    for (int64_t i = 0; i < test_array_bytes(&array) / 8; i++)
        if (dtype == GEODET_INT64)
            WHOLES(array)[i] = draw(least, most);
        else
            REALS(array)[i] = (double)draw(least, most);
    return array;
}

double dot(const geodet_array *a, const geodet_array *b) {
    double sum = 0;
    for (int64_t i = 0; i < test_array_bytes(a) / 8; i++)
        sum += REALS(*a)[i] * REALS(*b)[i];
    return sum;
}

static void name_the_failure(void) {
    (void)fputs(trying, stderr);
}

#define LAW(name)                                                                                  \
    { #name, name }

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        law *check;
    } laws[] = {LAW(transforms_are_adjoint),
                LAW(gauss_analysis_inverts_synthesis),
                LAW(pixels_come_back),
                LAW(neighbours_are_nearest),
                LAW(samples_close_in),
                LAW(grouping_transposes_to_a_sum),
                LAW(segments_ignore_row_order),
                LAW(labels_ignore_how_rings_run),
                LAW(leaves_hold_their_points),
                LAW(tiles_reduce_as_on_one_rank),
                LAW(pairs_are_the_neighbours_in_reach),
                LAW(cosines_are_of_angles),
                LAW(labels_follow_cells)};
    EXPECT(argc == 3 && atexit(name_the_failure) == 0);
    const long seeds = strtol(argv[2], NULL, 10);
    EXPECT(seeds > 0);
    geodet_context *context = NULL;
    const geodet_context_options options = {sizeof options, argv[1], 0};
    if (geodet_context_create(&options, &context) != GEODET_OK && !strcmp(argv[1], "cuda"))
        test_skip(geodet_last_error());
    for (size_t i = 0; i < sizeof laws / sizeof *laws; i++)
        for (long seed = 0; seed < seeds; seed++) {
            (void)snprintf(trying, sizeof trying, "in %s, with seed %ld\n", laws[i].name, seed);
            state = (uint64_t)seed * 0x9E3779B97F4A7C15U;
            laws[i].check(context);
            while (array_count > 0)
                geodet_array_free(&arrays[--array_count]);
        }
    trying[0] = '\0';
    geodet_context_destroy(context);
    return 0;
}

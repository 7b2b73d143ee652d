/* Usage: test_from_leaves BACKEND
 * A quadtree made from another's leaves labels as that one does, on the table's hard shapes. */
#include "support.h"

#include "cases/arrays.h"

#include <math.h>
#include <stdio.h>

static void expect_same_labels(geodet_quadtree *const *trees, const geodet_array *points) {
    geodet_array labels[2];
    for (int i = 0; i < 2; i++) {
        labels[i] = (geodet_array){NULL, GEODET_INT64, points->device, 1, {points->shape[0]}};
        EXPECT_OK(geodet_array_allocate(&labels[i]));
        EXPECT_OK(geodet_quadtree_label(trees[i], points, 0, &labels[i], NULL, NULL));
    }
    EXPECT(test_same_bits(&labels[0], &labels[1]));
    geodet_array_free(&labels[0]);
    geodet_array_free(&labels[1]);
}

/* At each corner of each leaf, the four points that are on it or just below it. */
static geodet_array corners_of(const geodet_array *leaves) {
    geodet_array edges = test_copy_to(GEODET_HOST, leaves);
    geodet_array corners = test_array(GEODET_FLOAT64, GEODET_HOST, 16 * leaves->shape[0], 2);
    for (int64_t i = 0; i < 2 * corners.shape[0]; i++) {
        const int64_t choice = i / 2 >> i % 2 * 2;
        const double edge = test_real_at(&edges, i / 32 * 4 + (choice & 2) + i % 2);
        ((double *)corners.data)[i] = choice & 1 ? nextafter(edge, -INFINITY) : edge;
    }
    const geodet_array there = test_copy_to(leaves->device, &corners);
    geodet_array_free(&edges);
    geodet_array_free(&corners);
    return there;
}

static void restores(const target *where, const char *shape, int leaf_size, int bits) {
    char name[CASE_NAME_BYTES];
    snprintf(name, sizeof name, "quadtree/census/%s/s%d/f%d", shape, leaf_size, bits);
    const test_case entry = case_named(name);
    case_instance instance;
    EXPECT_OK(entry.family->prepare(entry.name, where, &instance));
    const geodet_array *points = arrays_at(instance.state, 0);
    geodet_quadtree *trees[2];
    geodet_array leaves[2];
    EXPECT_OK(geodet_quadtree_create(where->context, points, leaf_size, NULL, &trees[0]));
    EXPECT_OK(geodet_quadtree_leaves(trees[0], &leaves[0]));
    EXPECT_OK(geodet_quadtree_create_from_leaves(where->context, &leaves[0], NULL, &trees[1]));
    EXPECT_OK(geodet_quadtree_leaves(trees[1], &leaves[1]));
    EXPECT(leaves[1].device == points->device && test_same_bits(&leaves[0], &leaves[1]));
    geodet_array corners = corners_of(&leaves[0]);
    expect_same_labels(trees, points);
    expect_same_labels(trees, &corners);
    geodet_array_free(&corners);
    geodet_quadtree_destroy(trees[0]);
    geodet_quadtree_destroy(trees[1]);
    entry.family->release(&instance);
}

static void refuses(const target *where, double *two_leaves, int64_t columns, const char *words) {
    geodet_array leaves = test_copy_to(
        where->device, &(geodet_array){two_leaves, GEODET_FLOAT64, GEODET_HOST, 2, {2, columns}});
    geodet_quadtree *tree = NULL;
    EXPECT_ERROR(geodet_quadtree_create_from_leaves(where->context, &leaves, NULL, &tree),
                 GEODET_ERROR_ARGUMENT, words);
    EXPECT(!tree);
    geodet_array_free(&leaves);
}

int main(int argc, char **argv) {
    EXPECT(argc == 2);
    target where = target_find(argv[1]);
    if (*where.problem)
        test_skip(where.problem);
    target_start(&where, CHECK_NEVER);
    const char *shapes[] = {"slide/0",      "slide/1",     "nowhere/9",    "slide/500",
                            "extreme/300",  "adjacent/99", "halving/300",  "line/200",
                            "clusters/500", "special/200", "outliers/200", "lattice/200"};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        restores(&where, shapes[i], 1, 64);
        restores(&where, shapes[i], 5, 32);
    }
    refuses(&where, (double[]){0, 0, 2, 2, 1, 1, 3, 3}, 4, "no cut parts leaves 0 to 1");
    refuses(&where, (double[]){1, 0, 2, 1, 0, 0, 1, 1}, 4, "no cut parts leaves 0 to 1");
    refuses(&where, (double[]){0, 0, 1, 1, 1, 0, 1, 1}, 4, "leaf 1 runs from 1 to 1 in x");
    refuses(&where, (double[]){0, 0, 1, NAN, 1, 0, 2, 1}, 4, "leaf 0 runs from 0 to nan in y");
    refuses(&where, (double[]){0, 0, 1, 1}, 2, "leaves has shape [2, 2], expected [2, 4]");
    target_stop(&where);
    return 0;
}

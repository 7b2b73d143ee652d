#include "structure.h"

#include "runtime/runtime.h"

int32_t *points_carve_numbers(carver *from, const spi_clouds *clouds) {
    return carve(from, 4 * (clouds->count + 1));
}

sorted_points points_carve_sorted(carver *from, const spi_clouds *clouds, int64_t rows) {
    sorted_points points = {.clouds = (int32_t)clouds->count, .rows = (int32_t)rows};
    points.offsets = points_carve_numbers(from, clouds);

    points.entries = carve(from, 4 * points_real_bytes(clouds) * rows);
    return points;
}

static point_tree carve_tree(carver *from, const spi_clouds *clouds) {
    point_tree tree = {.is_double = clouds->precision == GEODET_FLOAT64};
    tree.points = points_carve_sorted(from, clouds, clouds->rows);

    for (int level = 0; level < POINTS_LEVELS; level++)
        tree.nodes[level] =
            carve(from, 16 * points_real_bytes(clouds) *
                            round_up(points_box_count(clouds->rows, clouds->count, level), 32));
    return tree;
}

int32_t points_largest_cloud(const spi_clouds *clouds) {
    if (!clouds->offsets)
        return (int32_t)clouds->rows;
    int64_t largest = 0;
    for (int64_t i = 0; i < clouds->count; i++)
        largest = larger(largest, clouds->offsets[i + 1] - clouds->offsets[i]);
    return (int32_t)largest;
}

point_tree points_tree_in(const void *structure, const spi_clouds *clouds) {
    point_tree tree = carve_tree(&(carver){(char *)structure, 0}, clouds);
    const int64_t largest = points_largest_cloud(clouds);
    tree.points.on_curve = largest > POINTS_SMALL_CLOUD;
    tree.levels = 1;
    while (tree.levels < POINTS_LEVELS && largest > 1 << POINTS_FAN_BITS * (tree.levels + 1))
        tree.levels++;
    return tree;
}

int64_t points_structure_bytes(const spi_clouds *clouds) {
    carver sizes = {0};
    (void)carve_tree(&sizes, clouds);
    return sizes.bytes;
}

cudaError_t points_queue_sort(const spi_clouds *given, const sorted_points *sorted, void *scratch,
                              const spi_call *call) {
    RETURN_IF_FAILED(points_bring_offsets(given, sorted->offsets, call));
    if (given->dims > POINTS_TREE_DIMS)
        return cudaSuccess;
    return points_sort(given, sorted, scratch, call->stream);
}

cudaError_t points_queue_build(const spi_clouds *clouds, void *structure, const spi_call *call) {
    const point_tree tree = points_tree_in(structure, clouds);
    RETURN_IF_FAILED(points_queue_sort(clouds, &tree.points, call->workspace, call));
    if (clouds->dims > POINTS_TREE_DIMS)
        return cudaSuccess;
    return points_build_nodes(&tree, call->stream);
}

geodet_status points_build(const spi_clouds *clouds, void *structure, const spi_call *call) {
    CUDA_RETURN_ON_DEVICE(call, "building the search tree",
                          points_queue_build(clouds, structure, call));
}

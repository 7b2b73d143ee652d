// The nodes around sorted points, with a warp for each.
#include "curve.cuh"

namespace {

struct LevelJob {
    point_tree tree;
    int level;
};

template <typename Real, bool OF_POINTS>
__global__ void make_nodes(const __grid_constant__ LevelJob job) {
    const int64_t slot = item_number() / WARP;
    const Cloud cloud = cloud_at(job.tree.points, slot, job.level);
    const int64_t own = slot - cloud.first_box(job.level);
    if (own >= cloud.count(job.level))
        return;
    const auto child = unsigned(own * WARP + own_lane());
    Node<Real> node = {{empty_box<Real>(), empty_box<Real>()}};
    if (child < unsigned(cloud.count(job.level - 1)))
        node = OF_POINTS ? node_of(static_cast<const Entry<Real> *>(
                               job.tree.points.entries)[cloud.first + child])
                         : Node<Real>::load(job.tree, job.level - 1,
                                            cloud.first_box(job.level - 1) + child);
    node = warp_node(node);
    if (own_lane() == 0)
        node.store(job.tree, job.level, unsigned(slot));
}

template <typename Real>
cudaError_t build(const point_tree &tree, cudaStream_t stream) {
    for (int level = 0; level < tree.levels; level++)
        RETURN_IF_FAILED(
            launch_items(level == 0 ? make_nodes<Real, true> : make_nodes<Real, false>,
                         points_box_count(tree.points.rows, tree.points.clouds, level) * WARP,
                         stream, LevelJob{tree, level}));
    return cudaSuccess;
}

} // namespace

cudaError_t points_build_nodes(const point_tree *tree, cudaStream_t stream) {
    return (tree->is_double ? build<double> : build<float>)(*tree, stream);
}

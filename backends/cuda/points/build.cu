// The boxes around sorted points.
#include "tree.cuh"

namespace {

struct BoxJob {
    point_tree tree;
    const void *children;
    void *boxes;
    int level;
};

template <typename Real>
__global__ void make_boxes(BoxJob job) {
    const int64_t slot = item_number() / WARP;
    const Cloud cloud = cloud_at(job.tree.points, slot, job.level);
    const int64_t own = slot - cloud.first_box(job.level);
    if (own >= cloud.count(job.level))
        return;
    const int64_t child = own * WARP + threadIdx.x % WARP;
    Box<Real> box = empty_box<Real>();
    if (child < cloud.count(job.level - 1))
        box = job.level == 0
                  ? box_of(static_cast<const Entry<Real> *>(job.children)[cloud.first + child])
                  : static_cast<const Box<Real> *>(
                        job.children)[cloud.first_box(job.level - 1) + child];
    box = warp_box(box);
    if (threadIdx.x % WARP == 0)
        static_cast<Box<Real> *>(job.boxes)[slot] = box;
}

int64_t threads_for_boxes(const sorted_points &points, int level) {
    return points_box_count(points.rows, points.clouds, level) * WARP;
}

} // namespace

cudaError_t points_build_boxes(const point_tree *tree, cudaStream_t stream) {
    for (int level = 0; level < tree->levels; level++) {
        const void *children = level == 0 ? tree->points.entries : tree->boxes[level - 1];
        RETURN_IF_FAILED(launch_items(tree->is_double ? make_boxes<double> : make_boxes<float>,
                                      threads_for_boxes(tree->points, level), stream,
                                      BoxJob{*tree, children, tree->boxes[level], level}));
    }
    return cudaSuccess;
}

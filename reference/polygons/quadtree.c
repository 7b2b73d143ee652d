/* Sending points down a quadtree, one after another. */
#include "elements.h"
#include "plane.h"

/* -1 if it reaches none. */
static int64_t leaf_of(const spi_descent *tree, point p) {
    int32_t link = is_finite(p) ? tree->root : SPI_QUAD_NOTHING;
    while (link >= 0) {
        const spi_quad_node *node = &tree->nodes[link];
        link = node->links[(p.x >= node->middle[0]) + 2 * (p.y >= node->middle[1])];
    }
    return link == SPI_QUAD_NOTHING ? -1 : SPI_QUAD_LEAF - link;
}

geodet_status polygons_census(const spi_census *job, const spi_call *call) {
    (void)call;
    const spi_plane_points *points = &job->descent.points;
    box *boxes = (box *)job->boxes;
    for (int64_t leaf = 0; leaf < job->descent.leaves; leaf++) {
        job->counts[leaf] = 0;
        boxes[leaf] = empty_box();
    }
    for (int64_t row = 0; row < points->rows; row++) {
        const point p = point_at(points->data, points->precision, row);
        const int64_t leaf = leaf_of(&job->descent, p);
        if (leaf < 0)
            continue;
        job->counts[leaf]++;
        boxes[leaf] = box_with(boxes[leaf], p);
    }
    return GEODET_OK;
}

static bool holds(box cell, point p) {
    return cell.least.x <= p.x && p.x < cell.greatest.x && cell.least.y <= p.y &&
           p.y < cell.greatest.y;
}

static bool is_interior(box cell, point p, double margin) {
    return p.x - cell.least.x > margin && cell.greatest.x - p.x > margin &&
           p.y - cell.least.y > margin && cell.greatest.y - p.y > margin;
}

geodet_status polygons_label_leaves(const spi_leaf_labels *job, const spi_call *call) {
    (void)call;
    const spi_plane_points *points = &job->descent.points;
    const box *cells = (const box *)job->rectangles;
    for (int64_t row = 0; row < points->rows; row++) {
        const point p = point_at(points->data, points->precision, row);
        const int64_t leaf = leaf_of(&job->descent, p);
        const bool held = leaf >= 0 && holds(cells[leaf], p);
        element_set_integer(job->labels, job->label_dtype, row, held ? leaf : -1);
        if (job->interior)
            job->interior[row] = held && is_interior(cells[leaf], p, job->margin);
    }
    return GEODET_OK;
}

int64_t polygons_census_workspace_bytes(int64_t leaves) {
    (void)leaves;
    return 0;
}

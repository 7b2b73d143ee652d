#include "trees.h"

static int32_t first_ring_under(const spi_tree_node *node) {
    while (node->size > 1)
        node++;
    return node->ring;
}

unsigned locate_in_tree(const outline_runs *runs, const spi_tree_node *root, spot p, double reach,
                        int32_t owner) {
    unsigned found = 0;
    for (const spi_tree_node *node = root; node < root + root->size && found <= ODD;) {
        const node_relation relation = relate(runs, node, p);
        const unsigned own = relation == UNDECIDED && node->size == 1
                                 ? locate_in_numbered_ring(runs, p, reach, node->ring)
                                 : 0;
        if (owner >= 0 && (own || relation == INSIDE_ALL)) {
            if (first_ring_under(node) != owner)
                return 0;
            owner = -1;
        }
        found ^= relation == INSIDE_ALL ? (unsigned)node->holders % 2 : own;
        node += relation == UNDECIDED ? 1 : node->size;
    }
    return found;
}

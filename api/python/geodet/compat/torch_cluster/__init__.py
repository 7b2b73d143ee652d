"""torch_cluster's point functions: `from geodet.compat import torch_cluster`.

Each takes CPU or CUDA tensors, and can be scripted. docs/torch_cluster.md lists what differs.
"""

from geodet.compat.torch_cluster._functions import (
    fps,
    grid_cluster,
    knn,
    knn_graph,
    nearest,
    radius,
    radius_graph,
)

__all__ = ["fps", "grid_cluster", "knn", "knn_graph", "nearest", "radius", "radius_graph"]

"""Exact neighbours, sampling, voxels and grouping, over batches of clouds in any dimensions.

Points are `[rows, dimensions]`. A batch is clouds packed end to end, with `offsets` of a leading 0
and one end for each. Searches and sampling also take a dense batch, `[clouds, rows, dimensions]`,
whose rows count within each cloud. Each function takes the arrays of NumPy, PyTorch, CuPy or JAX,
and returns the kind it was given. Under PyTorch and JAX, distances and all that is gathered have
gradients.
"""

from geodet.points._grouping import aggregate, group, interpolate, query_and_group, subtract
from geodet.points._index import Index
from geodet.points._sampling import farthest, voxels
from geodet.points._search import ball, graph, knn, within

Index.__module__ = __name__  # pickles name the public module

__all__ = [
    "Index",
    "aggregate",
    "ball",
    "farthest",
    "graph",
    "group",
    "interpolate",
    "knn",
    "query_and_group",
    "subtract",
    "voxels",
    "within",
]

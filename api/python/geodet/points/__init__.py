"""Exact neighbours, sampling and grouping, over batches of 2-D or 3-D clouds.

Points are `[rows, 2 or 3]`. A batch is clouds packed end to end, with `offsets` of a leading 0 and
one end for each. Each function takes NumPy arrays, PyTorch tensors or CuPy arrays, and returns the
kind it was given. On tensors, distances and all that is gathered have gradients.
"""

from geodet.points._grouping import aggregate, group, interpolate, query_and_group, subtract
from geodet.points._index import Index
from geodet.points._search import farthest, graph, knn

Index.__module__ = __name__  # pickles name the public module

__all__ = [
    "Index",
    "aggregate",
    "farthest",
    "graph",
    "group",
    "interpolate",
    "knn",
    "query_and_group",
    "subtract",
]

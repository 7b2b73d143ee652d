"""Exact nearest neighbours and farthest point sampling, over batches of 2-D or 3-D clouds.

Points are `[rows, 2 or 3]`. A batch is clouds packed end to end, with `offsets` of a leading 0 and
one end for each. Each function takes NumPy arrays, PyTorch tensors or CuPy arrays, and returns the
kind it was given. Results carry no gradient.
"""

from geodet.points._search import Index, farthest, knn

__all__ = ["Index", "farthest", "knn"]

"""Exact reductions of rows by group number, for sorted or unsorted groups.

`groups` is whole numbers of any shape, and `values` has that shape and then any more axes. There
are `count` segments: by default one more than the largest group, which on a GPU waits for the
stream. With `allow_missing`, a row of group -1 belongs to none. Each function takes NumPy arrays,
PyTorch tensors or CuPy arrays, and returns the kind it was given.
"""

from geodet.segments._functions import max, mean, min, product, softmax, sum

__all__ = ["max", "mean", "min", "product", "softmax", "sum"]

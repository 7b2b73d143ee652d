"""How an index is matched to its source."""

from collections.abc import Sequence

from torch import Tensor

from geodet._errors import ArgumentError

__all__ = ["broadcast"]


def axis_of(dim: int, ndim: int) -> int:
    if not -ndim <= dim < ndim:
        raise ArgumentError(f"dim is {dim}, expected one of the {ndim} axes of src")
    return dim % ndim


def expanded(index: Tensor, shape: Sequence[int], axis: int) -> Tensor:
    before = axis if index.ndim == 1 else 0
    padded = (1,) * before + tuple(index.shape) + (1,) * (len(shape) - before - index.ndim)
    if len(padded) != len(shape) or any(
        a != 1 and a != b for a, b in zip(padded, shape, strict=True)
    ):
        raise ArgumentError(
            f"index has shape {tuple(index.shape)}, expected one that broadcasts to "
            f"{tuple(shape)} for dim {axis}"
        )
    return index.reshape(padded).expand(tuple(shape))


def broadcast(src: Tensor, other: Tensor, dim: int) -> Tensor:
    """`src` in the shape of `other`. A vector lies along `dim`, and more axes lead."""
    return expanded(src, other.shape, axis_of(dim, other.ndim))

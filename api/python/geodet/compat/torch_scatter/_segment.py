"""Reductions along the last axis of an index (COO), or between its pointers (CSR).

An index need not be sorted. With pointers, `out` is overwritten.
"""

from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor

from geodet._errors import ArgumentError
from geodet.compat.torch_scatter import _layout, _scatter
from geodet.compat.torch_scatter._pointers import Pointers, pointer_axis


def segment_sum_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    """Gives the sum for each group of `src` that `index` names."""
    return _scatter.scatter_sum(src, index, index.ndim - 1, out, dim_size)


def segment_mean_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    """Gives the mean for each group of `src` that `index` names."""
    return _scatter.scatter_mean(src, index, index.ndim - 1, out, dim_size)


def segment_min_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """Gives the least value and its place for each group of `src` that `index` names."""
    return _scatter.scatter_min(src, index, index.ndim - 1, out, dim_size)


def segment_max_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """Gives the greatest value and its place for each group of `src` that `index` names."""
    return _scatter.scatter_max(src, index, index.ndim - 1, out, dim_size)


def segment_coo(
    src: Tensor,
    index: Tensor,
    out: Tensor | None = None,
    dim_size: int | None = None,
    reduce: str = "sum",
) -> Tensor:
    """Reduces each group of `src` that `index` names, by the reduction named `reduce`."""
    return _scatter.scatter(src, index, index.ndim - 1, out, dim_size, reduce)


def gather_coo(src: Tensor, index: Tensor, out: Tensor | None = None) -> Tensor:
    """Gives each position of `index` the element of `src` for its group."""
    layout = _layout.of_sources(src, index)
    gathered = layout.gather(src)
    if out is None:
        return gathered
    layout.expect_out(out, src, gathered.shape)
    return out.copy_(gathered)


def _finite(extremes: Tensor, name: str) -> Tensor:
    """Between pointers, torch_scatter gives a masked group the last finite value."""
    if not extremes.is_floating_point():
        return extremes
    greatest = torch.finfo(extremes.dtype).max
    return extremes.clamp(min=-greatest) if name == "max" else extremes.clamp(max=greatest)


def _between_pointers(
    name: str, src: Tensor, indptr: Tensor, out: Tensor | None
) -> tuple[Tensor, Any]:
    pointer_axis(src, indptr)
    layout = Pointers(indptr, src.shape)
    if out is not None:
        layout.expect_out(out, src)
    result, argument = (
        layout.extreme(src, name) if name in ("min", "max") else (layout.reduce(src, name), None)
    )
    if argument is not None and src.is_floating_point():
        argument = argument.masked_fill(_scatter.is_masked(result, name), layout.length)
        result = _finite(result, name)
    return result if out is None else out.copy_(result), argument


def segment_sum_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    """Gives the sum for each run of `src` between pointers `indptr`."""
    return _between_pointers("sum", src, indptr, out)[0]


def segment_mean_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    """Gives the mean for each run of `src` between pointers `indptr`."""
    return _between_pointers("mean", src, indptr, out)[0]


def segment_min_csr(
    src: Tensor, indptr: Tensor, out: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """Gives the least value and its place for each run of `src` between pointers `indptr`."""
    return _between_pointers("min", src, indptr, out)


def segment_max_csr(
    src: Tensor, indptr: Tensor, out: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """Gives the greatest value and its place for each run of `src` between pointers `indptr`."""
    return _between_pointers("max", src, indptr, out)


segment_add_coo = segment_sum_coo
segment_add_csr = segment_sum_csr
_BY_NAME: Mapping[str, Callable[..., Any]] = {
    "sum": segment_sum_csr,
    "mean": segment_mean_csr,
    "min": segment_min_csr,
    "max": segment_max_csr,
}


def segment_csr(
    src: Tensor, indptr: Tensor, out: Tensor | None = None, reduce: str = "sum"
) -> Tensor:
    """Reduces each run of `src` between pointers `indptr`, by the reduction named `reduce`."""
    if out is None and reduce in ("min", "max"):  # converting the argument takes two launches
        pointer_axis(src, indptr)
        return _finite(Pointers(indptr, src.shape).reduce(src, reduce), reduce)
    return _scatter.values_by_name(_BY_NAME, reduce, src, indptr, out)


def gather_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    """Repeats each element of `src` over its run between pointers `indptr`.

    Positions that no two pointers enclose are 0, or keep what `out` holds.
    """
    axis = pointer_axis(src, indptr)
    if out is not None and out.ndim == src.ndim:
        length = out.shape[axis]
    else:
        length = max(int(indptr.long().max()), 0) if indptr.numel() else 0
    shape = _layout.with_length(src.shape, axis, length)
    layout = Pointers(indptr, shape)
    if src.shape[axis] != layout.size:
        raise ArgumentError(
            f"src has {src.shape[axis]} elements along axis {axis}, "
            f"but indptr has {layout.size} segments"
        )
    if out is None:
        return layout.gather(src)
    layout.expect_out(out, src, shape)
    enclosed = layout.gather(torch.ones_like(src, dtype=torch.float16)) > 0
    return out.copy_(torch.where(enclosed, layout.gather(src), out))

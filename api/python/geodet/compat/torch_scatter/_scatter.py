"""Reductions by an index in any order. What `out` holds takes part in them."""

from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor

from geodet._errors import ArgumentError
from geodet.compat.torch_scatter._layout import of_index


def scatter_sum(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
) -> Tensor:
    """Gives the sum for each group of `src` along `dim` that `index` names."""
    sums = of_index(src, index, dim, out, dim_size).reduce(src, "sum")
    return sums if out is None else out.add_(sums)


scatter_add = scatter_sum


def scatter_mul(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
) -> Tensor:
    """Gives the product for each group of `src` along `dim` that `index` names.

    An empty group gives 1.
    """
    products = of_index(src, index, dim, out, dim_size).reduce(src, "product")
    return products if out is None else out.mul_(products)


def scatter_mean(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
) -> Tensor:
    """Gives the mean for each group of `src` along `dim` that `index` names.

    `out` adds to the sum, and not to the count. A mean of integers rounds down.
    """
    layout = of_index(src, index, dim, out, dim_size)
    if out is None and src.is_floating_point():
        return layout.reduce(src, "mean")
    counts = layout.counts().clamp(min=1)
    if out is not None and src.is_floating_point():
        return out.add_(layout.reduce(src, "sum")).div_(counts)
    # The sum may wrap, but what it leaves over the exact, truncated mean is small and so is right.
    means = layout.reduce(src.long(), "mean")
    remainders = layout.reduce(src.long(), "sum") - means * counts
    if out is None:
        return (means + remainders // counts).to(src.dtype)
    return out.copy_(means + out // counts + (out % counts + remainders) // counts)


def is_masked(extremes: Tensor, name: str) -> Tensor:
    """Where a group of floats holds only the value that masks logits: -inf or the least finite one.

    torch_scatter takes such a group to be empty, which keeps NaN out of its users' softmaxes.
    """
    greatest = torch.finfo(extremes.dtype).max
    return extremes <= -greatest if name == "max" else extremes >= greatest


def _extreme(
    name: str, src: Tensor, index: Tensor, dim: int, out: Tensor | None, dim_size: int | None
) -> tuple[Tensor, Tensor]:
    layout = of_index(src, index, dim, out, dim_size)
    result, argument = layout.extreme(src, name)
    if out is None and src.is_floating_point():
        masked = is_masked(result, name)
        return result.masked_fill(masked, 0), argument.masked_fill(masked, layout.length)
    if out is None:
        return result, argument
    holds = out >= result if name == "max" else out <= result
    kept = holds | out.isnan() | (argument == layout.length)
    return out.copy_(torch.where(kept, out, result)), argument.masked_fill(kept, layout.length)


def scatter_min(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
) -> tuple[Tensor, Tensor]:
    """Gives the min and its place for each group of `src` along `dim` that `index` names.

    The place is `src.size(dim)` for an empty group, which gives 0, or where `out` is kept.
    """
    return _extreme("min", src, index, dim, out, dim_size)


def scatter_max(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
) -> tuple[Tensor, Tensor]:
    """Gives the max and its place for each group of `src` along `dim` that `index` names.

    The place is `src.size(dim)` for an empty group, which gives 0, or where `out` is kept.
    """
    return _extreme("max", src, index, dim, out, dim_size)


def values_by_name(functions: Mapping[str, Callable[..., Any]], reduce: str, *given: Any) -> Tensor:
    name = "sum" if reduce == "add" else reduce
    if name not in functions:
        raise ArgumentError(f"reduce is {reduce!r}, expected add, {', '.join(functions)}")
    result = functions[name](*given)
    values: Tensor = result[0] if isinstance(result, tuple) else result
    return values


_BY_NAME: Mapping[str, Callable[..., Any]] = {
    "sum": scatter_sum,
    "mul": scatter_mul,
    "mean": scatter_mean,
    "min": scatter_min,
    "max": scatter_max,
}


def scatter(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    reduce: str = "sum",
) -> Tensor:
    """Reduces each group of `src` along `dim` that `index` names, by the reduction `reduce`."""
    if out is None and reduce in ("min", "max"):  # converting the argument takes two launches
        result = of_index(src, index, dim, None, dim_size).reduce(src, reduce)
        return (
            result.masked_fill(is_masked(result, reduce), 0) if src.is_floating_point() else result
        )
    return values_by_name(_BY_NAME, reduce, src, index, dim, out, dim_size)

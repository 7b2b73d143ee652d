"""Functions of several reductions. Their exponentials, logarithms and roots are PyTorch's, except
in the softmax, so only that has the same bits on every device."""

import torch
from torch import Tensor

from geodet._errors import ArgumentError
from geodet.compat.torch_scatter._layout import Indexed, of_index

__all__ = ["scatter_log_softmax", "scatter_logsumexp", "scatter_softmax", "scatter_std"]


def _widened(src: Tensor) -> Tensor:
    """In float16, eps would be 0 and a sum of squares would soon overflow."""
    if not src.is_floating_point():
        raise ArgumentError(f"src has dtype {src.dtype}, expected a floating-point one")
    return src.to(torch.promote_types(src.dtype, torch.float32))


def _shifted(layout: Indexed, src: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each group's finite peak, the values less that, and the sums of their exponentials."""
    wide = _widened(src)
    peaks = layout.extreme(wide.detach(), "max")[0].nan_to_num(0, 0, 0)
    shifted = wide - layout.gather(peaks)
    return peaks, shifted, layout.reduce(shifted.exp(), "sum")


def scatter_softmax(
    src: Tensor, index: Tensor, dim: int = -1, dim_size: int | None = None
) -> Tensor:
    """Gives the softmax within each group of `src` along `dim` that `index` names."""
    return of_index(src, index, dim, None, dim_size).softmax(src)


def scatter_log_softmax(
    src: Tensor, index: Tensor, dim: int = -1, eps: float = 1e-12, dim_size: int | None = None
) -> Tensor:
    """Gives the log softmax within each group of `src` along `dim` that `index` names."""
    layout = of_index(src, index, dim, None, dim_size)
    _, shifted, sums = _shifted(layout, src)
    return (shifted - layout.gather((sums + eps).log())).to(src.dtype)


def scatter_logsumexp(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    eps: float = 1e-12,
) -> Tensor:
    """Gives log(sum(exp(x))) for each group of `src` along `dim` that `index` names.

    `out` is one more term. Without it, an empty group gives 0.
    """
    layout = of_index(src, index, dim, out, dim_size)
    peaks, _, sums = _shifted(layout, src)
    nothing = sums == 0
    result = (sums.masked_fill(nothing, 1) + eps).log() + peaks
    if out is None:
        return (
            result.masked_fill(nothing, -torch.inf)
            .masked_fill(layout.counts() == 0, 0)
            .to(src.dtype)
        )
    before = out.to(result.dtype, copy=True)
    return out.copy_(torch.where(nothing, before, torch.logaddexp(before, result)))


def scatter_std(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    unbiased: bool = True,
) -> Tensor:
    """Gives the standard deviation for each group of `src` along `dim` that `index` names.

    The divisor is at least 1, plus 1e-6. `out` gains the sums of squares, which it adds to.
    """
    layout = of_index(src, index, dim, out, dim_size)
    wide = _widened(src)
    squares = layout.reduce((wide - layout.gather(layout.reduce(wide, "mean"))).square(), "sum")
    if out is not None:
        squares = squares + out
        out.copy_(squares)
    divisor = (layout.counts() - int(unbiased)).clamp(min=1).to(wide.dtype) + 1e-6
    return (squares / divisor).sqrt().to(src.dtype)

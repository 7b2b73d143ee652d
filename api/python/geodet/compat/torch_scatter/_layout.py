"""An index along any axis, as the groups of rows that geodet.segments takes."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from geodet._errors import ArgumentError
from geodet._frameworks.torch import expect_tensor_beside
from geodet.compat.torch_scatter.utils import axis_of, expanded
from geodet.segments._running import count_of, run

_NARROW_INTEGERS = (torch.bool, torch.uint8, torch.int8, torch.int16)


def _can_look(tensor: Tensor) -> bool:
    """Whether reading its values costs no synchronisation and no break of a graph."""
    return tensor.is_cpu and not torch.compiler.is_compiling()


def _expect_index(name: str, index: Tensor, src: Tensor) -> None:
    expect_tensor_beside(name, index, src)
    if index.is_floating_point() or index.is_complex() or index.dtype == torch.bool:
        raise ArgumentError(f"{name} has dtype {index.dtype}, expected whole numbers")
    if not 0 < index.ndim <= src.ndim:
        raise ArgumentError(f"{name} has {index.ndim} axes, expected 1 to the {src.ndim} of src")


def _widened(index: Tensor) -> Tensor:
    return index if index.dtype == torch.int32 else index.long()


def with_length(shape: Sequence[int], axis: int, length: int) -> tuple[int, ...]:
    return (*shape[:axis], length, *shape[axis + 1 :])


class Layout:
    """Sends the positions along `axis` of tensors of `shape` to `size` groups.

    That axis goes first. The last axes, along which the index only repeats, are the columns. Each
    place in the axes between is a slice with segments of its own: group g of slice s is segment
    g * slices + s.
    """

    def __init__(
        self, index: Tensor, shape: Sequence[int], axis: int, size: int, allow_missing: bool = False
    ) -> None:
        self.axis, self.size, self.allow_missing = axis, size, allow_missing
        self.length = shape[axis]
        self.reduced_shape = with_length(shape, axis, size)
        index = _widened(index)
        groups = expanded(index, shape, axis).movedim(axis, 0)
        self._rest = groups.shape[1:]
        while groups.ndim > 1 and (
            groups.shape[-1] == 1 or (groups.shape[-1] > 1 and groups.stride(-1) == 0)
        ):
            groups = groups[..., 0]
        self._slices = math.prod(groups.shape[1:])
        if groups.ndim > 1:
            self._check(index)
            slices = torch.arange(self._slices, device=index.device).view(groups.shape[1:])
            groups = (groups.long().clamp(max=size) * self._slices + slices).where(
                groups >= 0, groups
            )
        self._groups = groups

    def _check(self, index: Tensor) -> None:
        """The library would refuse it too, but name a segment that the caller has never seen."""
        if _can_look(index) and not self.allow_missing:
            for at in ((index < 0) | (index >= self.size)).nonzero()[:1].tolist():
                raise ArgumentError(
                    f"index{at} is {index[tuple(at)]}, expected at least 0 and below {self.size}"
                )

    def _run(self, values: Tensor, operation: str) -> Any:
        count = self.size * self._slices
        return run(operation, values, self._groups, count, self.allow_missing, None)

    def _back(self, result: Tensor, length: int) -> Tensor:
        return result.reshape(length, *self._rest).movedim(0, self.axis).contiguous()

    def _rows(self, src: Tensor) -> Tensor:
        return (src.long() if src.dtype in _NARROW_INTEGERS else src).movedim(self.axis, 0)

    def reduce(self, src: Tensor, operation: str) -> Tensor:
        return self._back(self._run(self._rows(src), operation), self.size).to(src.dtype)

    def extreme(self, src: Tensor, operation: str) -> tuple[Tensor, Tensor]:
        """The argument is a position along the axis, or its length for an empty group."""
        result, rows = self._run(self._rows(src), operation)
        positions = rows if self._groups.ndim == 1 else rows // max(self._slices, 1)
        argument = positions.masked_fill(rows < 0, self.length)
        return self._back(result, self.size).to(src.dtype), self._back(argument, self.size)

    def softmax(self, src: Tensor) -> Tensor:
        return self._back(self._run(self._rows(src), "softmax"), self.length)

    def counts(self) -> Tensor:
        """Of each group's members, in a shape that broadcasts to a result's."""
        counts = self._run(torch.ones_like(self._groups, dtype=torch.int64), "sum")
        columns = (1,) * (len(self._rest) + 1 - self._groups.ndim)
        shaped: Tensor = counts.view(self.size, *self._groups.shape[1:], *columns)
        return shaped.movedim(0, self.axis)

    def gather(self, reduced: Tensor) -> Tensor:
        """Gives each position its group's value."""
        if not (reduced.is_floating_point() or reduced.is_complex()):
            # The kernel takes real numbers, and copies their bits.
            gathered = self.gather(reduced.long().view(torch.float64))
            return gathered.view(torch.int64).to(reduced.dtype)
        values = reduced.movedim(self.axis, 0).flatten(0, self._groups.ndim - 1)
        return self._back(self._run(values, "gather"), self.length)

    def expect_out(self, out: Tensor, src: Tensor, shape: Sequence[int] | None = None) -> None:
        expect_tensor_beside("out", out, src)
        shape = self.reduced_shape if shape is None else shape
        if out.shape != shape or out.dtype != src.dtype:
            raise ArgumentError(
                f"out has shape {tuple(out.shape)} and dtype {out.dtype}, "
                f"expected {tuple(shape)} and {src.dtype}"
            )


def of_index(
    src: Tensor, index: Tensor, dim: int, out: Tensor | None, dim_size: int | None
) -> Layout:
    _expect_index("index", index, src)
    axis = axis_of(dim, src.ndim)
    if out is not None and out.ndim == src.ndim:
        dim_size = out.shape[axis]
    size = count_of(src, index) if dim_size is None else dim_size
    layout = Layout(index, src.shape, axis, size)
    if out is not None:
        layout.expect_out(out, src)
    return layout


def of_sources(src: Tensor, index: Tensor) -> Layout:
    """For gathering from `src`, along the last axis of the index."""
    _expect_index("index", index, src)
    axis = index.ndim - 1
    return Layout(index, with_length(src.shape, axis, index.shape[-1]), axis, src.shape[axis])


def pointer_axis(src: Tensor, indptr: Tensor) -> int:
    _expect_index("indptr", indptr, src)
    return indptr.ndim - 1


def of_pointers(indptr: Tensor, shape: Sequence[int]) -> Layout:
    """Positions before the first pointer, or from the last on, belong to no group."""
    indptr, axis = _widened(indptr), indptr.ndim - 1
    length, size = shape[axis], max(indptr.shape[-1] - 1, 0)
    wrong = (indptr < 0) | (indptr > length)
    wrong[..., 1:] |= indptr[..., 1:] < indptr[..., :-1]
    if _can_look(indptr):
        for at in wrong.nonzero()[:1].tolist():
            raise ArgumentError(
                f"indptr{at} is {indptr[tuple(at)]}, expected pointers that do not fall, "
                f"from 0 to the {length} elements"
            )
    positions = torch.arange(length, device=indptr.device).expand(*indptr.shape[:-1], length)
    index = torch.searchsorted(indptr.long().contiguous(), positions.contiguous(), right=True) - 1
    # Pointers that cannot be looked at here become a group that the library reports.
    index = index.masked_fill(index >= size, -1).masked_fill(wrong.any(), size)
    return Layout(index, shape, axis, size, allow_missing=True)

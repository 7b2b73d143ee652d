"""An index along any axis, as the groups of rows that geodet.segments takes."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from geodet._errors import ArgumentError
from geodet._frameworks.torch import expect_tensor_beside
from geodet.compat.torch_scatter.utils import axis_of, expanded
from geodet.segments._running import count_of, run

_NARROW_INTEGERS = (torch.bool, torch.uint8, torch.int8, torch.int16)


def can_look(tensor: Tensor) -> bool:
    """Whether reading its values costs no synchronisation and no break of a graph."""
    return tensor.is_cpu and not torch.compiler.is_compiling()


def expect_index(name: str, index: Tensor, src: Tensor) -> None:
    expect_tensor_beside(name, index, src)
    if index.is_floating_point() or index.is_complex() or index.dtype == torch.bool:
        raise ArgumentError(f"{name} has dtype {index.dtype}, expected whole numbers")
    if not 0 < index.ndim <= src.ndim:
        raise ArgumentError(f"{name} has {index.ndim} axes, expected 1 to the {src.ndim} of src")


def widened(index: Tensor) -> Tensor:
    return index if index.dtype in (torch.int64, torch.int32) else index.long()


def with_length(shape: Sequence[int], axis: int, length: int) -> tuple[int, ...]:
    return (*shape[:axis], length, *shape[axis + 1 :])


class Layout(ABC):
    """Sends the positions along `axis` of tensors of `shape` to `size` groups."""

    def __init__(self, shape: Sequence[int], axis: int, size: int) -> None:
        self.shape, self.axis, self.size, self.length = shape, axis, size, shape[axis]

    @property
    def reduced_shape(self) -> tuple[int, ...]:
        return with_length(self.shape, self.axis, self.size)

    @abstractmethod
    def _reduced(self, src: Tensor, operation: str) -> Any:
        """What geodet.segments gives."""

    @abstractmethod
    def _by_group(self, result: Tensor) -> Tensor:
        """One of those results, in `reduced_shape`."""

    @abstractmethod
    def _positions(self, rows: Tensor) -> Tensor:
        """Along the axis, of the rows that a min or max names."""

    @abstractmethod
    def _gathered(self, reduced: Tensor) -> Tensor:
        """`gather`, for real numbers."""

    def reduce(self, src: Tensor, operation: str) -> Tensor:
        if src.dtype in _NARROW_INTEGERS:
            return self.reduce(src.long(), operation).to(src.dtype)
        result = self._reduced(src, operation)
        return self._by_group(result[0] if operation in ("min", "max") else result)

    def extreme(self, src: Tensor, operation: str) -> tuple[Tensor, Tensor]:
        """The argument is a position along the axis, or its length for an empty group."""
        result, rows = self._reduced(
            src.long() if src.dtype in _NARROW_INTEGERS else src, operation
        )
        argument = self._positions(rows).masked_fill(rows < 0, self.length)
        return self._by_group(result).to(src.dtype), self._by_group(argument)

    def gather(self, reduced: Tensor) -> Tensor:
        """Gives each position its group's value."""
        if reduced.is_floating_point() or reduced.is_complex():
            return self._gathered(reduced)
        # The kernel takes real numbers, and copies their bits.
        gathered = self._gathered(reduced.long().view(torch.float64))
        return gathered.view(torch.int64).to(reduced.dtype)

    def expect_out(self, out: Tensor, src: Tensor, shape: Sequence[int] | None = None) -> None:
        expect_tensor_beside("out", out, src)
        shape = self.reduced_shape if shape is None else shape
        if out.shape != shape or out.dtype != src.dtype:
            raise ArgumentError(
                f"out has shape {tuple(out.shape)} and dtype {out.dtype}, "
                f"expected {tuple(shape)} and {src.dtype}"
            )


class Indexed(Layout):
    """By an index.

    The axis goes first. The last axes, along which the index only repeats, are the columns. Each
    place in the axes between is a slice with segments of its own: group g of slice s is segment
    g * slices + s.
    """

    def __init__(self, index: Tensor, shape: Sequence[int], axis: int, size: int) -> None:
        super().__init__(shape, axis, size)
        index = widened(index)
        # The usual case needs no views, which would take longer than a small sum.
        self._plain = axis == 0 and index.shape == shape[:1]
        if self._plain:
            self._groups, self._rest, self._slices = index, shape[1:], 1
            return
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
        if can_look(index):
            for at in ((index < 0) | (index >= self.size)).nonzero()[:1].tolist():
                raise ArgumentError(
                    f"index{at} is {index[tuple(at)]}, expected at least 0 and below {self.size}"
                )

    def _run(self, values: Tensor, operation: str) -> Any:
        count = self.size * self._slices
        return run(operation, values, self._groups, count, False, None)

    def _back(self, result: Tensor, length: int) -> Tensor:
        if self._plain:
            return result
        return result.reshape(length, *self._rest).movedim(0, self.axis).contiguous()

    def _reduced(self, src: Tensor, operation: str) -> Any:
        return self._run(src if self._plain else src.movedim(self.axis, 0), operation)

    def _by_group(self, result: Tensor) -> Tensor:
        return self._back(result, self.size)

    def _positions(self, rows: Tensor) -> Tensor:
        return rows if self._groups.ndim == 1 else rows // max(self._slices, 1)

    def _gathered(self, reduced: Tensor) -> Tensor:
        values = reduced.movedim(self.axis, 0).flatten(0, self._groups.ndim - 1)
        return self._back(self._run(values, "gather"), self.length)

    def softmax(self, src: Tensor) -> Tensor:
        return self._back(self._reduced(src, "softmax"), self.length)

    def counts(self) -> Tensor:
        """Of each group's members, in a shape that broadcasts to a result's."""
        counts = self._run(torch.ones_like(self._groups, dtype=torch.int64), "sum")
        columns = (1,) * (len(self._rest) + 1 - self._groups.ndim)
        shaped: Tensor = counts.view(self.size, *self._groups.shape[1:], *columns)
        return shaped.movedim(0, self.axis)


def of_index(
    src: Tensor, index: Tensor, dim: int, out: Tensor | None, dim_size: int | None
) -> Indexed:
    expect_index("index", index, src)
    axis = axis_of(dim, src.ndim)
    if out is not None and out.ndim == src.ndim:
        dim_size = out.shape[axis]
    size = count_of(src, index) if dim_size is None else dim_size
    layout = Indexed(index, src.shape, axis, size)
    if out is not None:
        layout.expect_out(out, src)
    return layout


def of_sources(src: Tensor, index: Tensor) -> Indexed:
    """For gathering from `src`, along the last axis of the index."""
    expect_index("index", index, src)
    axis = index.ndim - 1
    return Indexed(index, with_length(src.shape, axis, index.shape[-1]), axis, src.shape[axis])

"""Pointers along any axis, as the offsets that geodet.segments takes."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from geodet._errors import ArgumentError
from geodet.compat.torch_scatter._layout import Layout, can_look, expect_index, widened, with_length
from geodet.compat.torch_scatter.utils import expanded
from geodet.segments._running import between_offsets


def pointer_axis(src: Tensor, indptr: Tensor) -> int:
    expect_index("indptr", indptr, src)
    return indptr.ndim - 1


def _check(indptr: Tensor, length: int) -> None:
    """The library would refuse them too, but name an offset that the caller has never seen."""
    wrong = (indptr < 0) | (indptr > length)
    wrong[..., 1:] |= indptr[..., 1:] < indptr[..., :-1]
    for at in wrong.nonzero()[:1].tolist():
        raise ArgumentError(
            f"indptr{at} is {indptr[tuple(at)]}, expected pointers that do not fall, "
            f"from 0 to the {length} elements"
        )


class Pointers(Layout):
    """Positions before the first pointer, or from the last on, belong to no group.

    With axes before the pointers', the lines are laid end to end. What lies between one line's last
    pointer and the next line's first is then one more segment, which is dropped.
    """

    def __init__(self, indptr: Tensor, shape: Sequence[int]) -> None:
        indptr = widened(indptr)
        if indptr.shape[-1] == 0:
            indptr = indptr.new_zeros(*indptr.shape[:-1], 1)
        super().__init__(shape, indptr.ndim - 1, indptr.shape[-1] - 1)
        if can_look(indptr):
            _check(indptr, self.length)
        self._offsets = indptr if self.axis == 0 else self._end_to_end(indptr.long())

    def _end_to_end(self, indptr: Tensor) -> Tensor:
        lines = math.prod(self.shape[: self.axis])
        shape = (*self.shape[: self.axis], self.size + 1)
        own = expanded(indptr, shape, self.axis).reshape(lines, self.size + 1)
        starts = torch.arange(lines + 1, device=own.device) * self.length
        # A pointer that leaves its line becomes an offset that the library reports.
        offsets = (own + starts[:-1, None]).masked_fill((own < 0) | (own > self.length), -1)
        return torch.cat([offsets.flatten(), starts[-1:]])

    def _reduced(self, src: Tensor, operation: str) -> Any:
        rows = src.flatten(0, self.axis) if self.axis else src
        return between_offsets(operation, rows, self._offsets, True, None)

    def _by_group(self, result: Tensor) -> Tensor:
        if self.axis == 0:
            return result
        lines = result.view(with_length(self.shape, self.axis, self.size + 1))
        return lines.narrow(self.axis, 0, self.size).contiguous()

    def _positions(self, rows: Tensor) -> Tensor:
        return rows % max(self.length, 1) if self.axis else rows

    def _gathered(self, reduced: Tensor) -> Tensor:
        if self.axis:
            between = reduced.new_zeros(with_length(reduced.shape, self.axis, 1))
            reduced = torch.cat([reduced, between], self.axis).flatten(0, self.axis)
        rows = math.prod(self.shape[: self.axis + 1])
        gathered: Tensor = between_offsets("gather", reduced, self._offsets, True, None, rows)
        return gathered.view(self.shape) if self.axis else gathered

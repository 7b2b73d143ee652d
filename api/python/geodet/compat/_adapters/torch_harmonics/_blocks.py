"""torch-harmonics gives each rank a block of every field. A transform wants some fields, whole."""

import math
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
import torch.distributed as dist
from torch import Tensor

from geodet._frameworks.entry import eager_entry

_TENSOR_CORE_MAPS = (
    5  # from which the CUDA back end sums float32 maps in halves; see docs/internals/cuda.md
)


class Split(NamedTuple):
    rows: tuple[int, ...]
    """Those of each rank in the polar group."""
    columns: tuple[int, ...]
    """Those of each rank in the azimuth group."""


class _Cut(NamedTuple):
    axis: int
    lengths: Sequence[int]


def _reals(x: Tensor) -> Tensor:
    return (torch.view_as_real(x) if x.is_complex() else x).view(-1)


class _Exchange(torch.autograd.Function):
    """Of a tensor that is cut among the ranks along one axis, cuts it along another."""

    @staticmethod
    def forward(context: Any, x: Tensor, group: Any, old: _Cut, new: _Cut) -> Tensor:
        context.reverse = group, new, old
        pieces = x.split(list(new.lengths), new.axis)  # type: ignore[no-untyped-call]
        sent = x.new_empty(x.numel())
        for part, piece in zip(sent.split([p.numel() for p in pieces]), pieces, strict=True):  # type: ignore[no-untyped-call]
            part.view(piece.shape).copy_(piece)
        shapes = [list(pieces[dist.get_rank(group)].shape) for _ in pieces]
        for shape, length in zip(shapes, old.lengths, strict=True):
            shape[old.axis] = length
        sizes, parts = [math.prod(shape) for shape in shapes], 1 + x.is_complex()
        received = x.new_empty(sum(sizes))
        dist.all_to_all_single(
            _reals(received),
            _reals(sent),
            [parts * size for size in sizes],
            [parts * piece.numel() for piece in pieces],
            group,
        )
        arrived = zip(received.split(sizes), shapes, strict=True)  # type: ignore[no-untyped-call]
        return torch.cat([part.view(shape) for part, shape in arrived], old.axis)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        return _exchange(gradient, *context.reverse), None, None, None


def _exchange(x: Tensor, group: Any, old: _Cut, new: _Cut) -> Tensor:
    if len(old.lengths) == 1:
        return x
    result: Tensor = _Exchange.apply(x, group, old, new)
    return result


def _by_fields(x: Tensor, ranks: int) -> _Cut:
    share, rest = divmod(len(x), ranks)
    return _Cut(0, [share + (rank < rest) for rank in range(ranks)])


def _as_in_batch(transform: Callable[[Tensor], Tensor], x: Tensor, fields: int) -> Tensor:
    """A small share would get another kernel than the whole batch, and so round in another way."""
    missing = min(fields, math.ceil(_TENSOR_CORE_MAPS / math.prod(x.shape[1:-2]))) - len(x)
    if not (x.is_cuda and x.dtype in (torch.float32, torch.complex64) and len(x) and missing > 0):
        return transform(x)
    return transform(torch.cat([x, x.new_zeros(missing, *x.shape[1:])]))[: len(x)]


@eager_entry
def on_whole_fields(
    transform: Callable[[Tensor], Tensor], x: Tensor, field_axes: int, given: Split, wanted: Split
) -> Tensor:
    groups = sys.modules["torch_harmonics.distributed"]
    polar, azimuth = groups.polar_group(), groups.azimuth_group()
    batch = x.shape[:-field_axes]
    x = x.reshape(math.prod(batch), *x.shape[-field_axes:])
    among_azimuth = _by_fields(x, len(given.columns))
    x = _exchange(x, azimuth, _Cut(-1, given.columns), among_azimuth)
    among_polar = _by_fields(x, len(given.rows))
    x = _exchange(x, polar, _Cut(-2, given.rows), among_polar)
    x = _as_in_batch(transform, x, math.prod(batch))
    x = _exchange(x, polar, among_polar, _Cut(-2, wanted.rows))
    x = _exchange(x, azimuth, among_azimuth, _Cut(-1, wanted.columns))
    return x.reshape(*batch, *x.shape[1:])

"""Points and their offsets, or a dense batch, as the C library takes them."""

import math
import traceback
from typing import Any

import numpy as np

from geodet._abi import c
from geodet._errors import ArgumentError
from geodet._ops.call import (
    Call,
    host_descriptor,
    host_numbers,
    is_abstract,
    is_captured,
    pointer_to,
)
from geodet._ops.dtypes import as_coordinates, as_index, coordinate_dtype
from geodet._ops.framework import Array


def expect_points(name: str, points: Array) -> None:
    if points.ndim not in (2, 3) or points.shape[-1] == 0:
        raise ArgumentError(
            f"{name} has shape {tuple(points.shape)}, expected [rows, dimensions] or "
            "[clouds, rows, dimensions], with at least one dimension"
        )


def _expect_uncut(name: str, offsets: Array, rows: int) -> None:
    """The library refuses these too, but cannot know when DataParallel is their cause."""
    if offsets.ndim != 1 or offsets.size == 0 or (offsets[0] == 0 and offsets[-1] == rows):
        return
    callers = (frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(None))
    if "torch.nn.parallel.parallel_apply" not in callers:
        return
    raise ArgumentError(
        (
            f"offsets ends at {offsets[-1]}, but {name} has {rows} rows"
            if offsets[0] == 0
            else f"offsets starts at {offsets[0]}, expected a leading 0"
        )
        + ". torch.nn.DataParallel causes this: it cuts the points and the offsets separately, "
        "through the clouds, and does not rebase the offsets. Put them in a "
        "geodet.torch.PointBatch and use geodet.torch.DataParallel, which cuts between clouds"
    )


def _expect_no_batch_vector(name: str, offsets: Array) -> None:
    """For offsets with as many numbers as there are rows. The library would give no hint."""
    if (rows := offsets.size) > 1 and offsets[-1] < rows:
        raise ArgumentError(
            f"the offsets of {name} end at {offsets[-1]}, but it has {rows} rows. Offsets are a "
            "leading 0 and each cloud's end, not a batch vector with each row's cloud. From a "
            "sorted one, they are [0, *bincount(batch).cumsum(0).tolist()]"
        )


class Clouds:
    """A dense batch becomes clouds end to end, so the library's rows count through all of it."""

    def __init__(self, call: Call, name: str, points: Array, offsets: Any) -> None:
        framework, label = call.framework, f"the offsets of {name}"
        expect_points(name, points)
        *self.row_shape, self.dims = points.shape
        self.rows, self.dense = math.prod(self.row_shape), points.ndim == 3
        read = call.array(name, as_coordinates(framework, name, points), (self.rows, self.dims))
        if self.dense:
            if offsets is not None:
                raise ArgumentError(f"{name} is a dense batch, which takes no offsets")
            offsets = np.arange(points.shape[0] + 1) * points.shape[1]
        if is_captured(framework, offsets) or is_abstract(framework, offsets):  # checked later
            self.offsets = as_index(framework, offsets)
            bounds = call.array(label, self.offsets)
        else:
            given = [0, self.rows] if offsets is None else offsets
            self.offsets = host_numbers(framework, label, given)
            bounds = host_descriptor(self.offsets)
            if framework.owns(offsets):
                _expect_uncut(name, self.offsets, self.rows)
            if self.offsets.size == self.rows:
                _expect_no_batch_vector(name, self.offsets)
        self.count: int = max(math.prod(self.offsets.shape) - 1, 0)
        self.sizes = read.dtype, self.count, self.rows  # what a workspace depends on
        self.struct = c.Clouds(pointer_to(read), pointer_to(bounds))


def queries_of(call: Call, queries: Array, offsets: Any) -> Clouds | None:
    """For the points that the call is like."""
    framework, points = call.framework, call.like
    if queries is None:
        return None
    if points.ndim == 3 or queries.ndim == 3:
        clouds, dims = points.shape[:-2], points.shape[-1]
        if queries.shape[:-2] != clouds or queries.shape[-1] != dims:
            raise ArgumentError(
                f"queries has shape {tuple(queries.shape)}, expected "
                f"[{''.join(f'{count}, ' for count in clouds)}rows, {dims}] like the points"
            )
    own, given = framework.dtype(points), framework.dtype(queries)
    if "int" in own:
        queries = framework.converted(as_coordinates(framework, "queries", queries), "float64")
    elif given != own and coordinate_dtype("queries", given) != coordinate_dtype("points", own):
        raise ArgumentError(f"queries has dtype {given}, expected {own} like the points")
    return Clouds(call, "queries", queries, offsets)

"""Clouds as the C library takes them."""

import ctypes
import math
import struct
import traceback
from typing import Any

import numpy as np

from geodet._arrays import Array, Framework, adopt, as_index, coordinate_dtype, is_tensor
from geodet._context import Context
from geodet._errors import ArgumentError, CaptureError
from geodet._library import DTYPES, HOST, address, check, declare, pack_array, pack_call

_workspace_bytes = declare("geodet_point_workspace_bytes", "piilllp")


def _is_captured(numbers: Any) -> bool:
    """Whether they are on a GPU that cannot be waited for now."""
    if not (
        numbers.is_cuda if is_tensor(numbers) else hasattr(numbers, "__cuda_array_interface__")
    ):
        return False
    framework, numbers = framework_of("numbers", numbers)
    return framework.is_capturing(framework.device(numbers))


def host_numbers(name: str, numbers: Any) -> Array:
    """As int64 on the host. From a GPU, that waits for the stream."""
    if _is_captured(numbers):
        raise CaptureError(
            f"{name} is on a GPU whose stream is being captured; keep it on the host"
        )
    if is_tensor(numbers):
        numbers = numbers.detach().cpu().numpy()
    elif hasattr(numbers, "__cuda_array_interface__"):
        numbers = numbers.get()
    numbers = np.asarray(numbers)
    if numbers.ndim > 1 or (numbers.size and numbers.dtype.kind not in "iu"):
        raise ArgumentError(
            f"{name} has shape {numbers.shape} and dtype {numbers.dtype}, expected whole numbers"
        )
    return np.array(numbers, np.int64)


def pack_numbers(numbers: Array) -> bytes:
    return pack_array(numbers.__array_interface__["data"][0], "int64", HOST, numbers.shape)


def framework_of(name: str, points: Array) -> tuple[Framework, Array]:
    if not is_tensor(points):
        framework, (points,) = adopt(**{name: points})
        return framework, points
    from geodet._tensors import TORCH, in_memory

    if not (points.is_cpu or points.is_cuda):
        raise ArgumentError(f"{name} is on {points.device}, expected the CPU or a CUDA device")
    return TORCH, in_memory(name, points).detach().resolve_neg()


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


class Clouds:
    """It keeps alive all that `packed` points to."""

    def __init__(self, name: str, points: Array, offsets: Any) -> None:
        self.framework, points = framework_of(name, points)
        if points.ndim != 2 or points.shape[1] not in (2, 3):
            raise ArgumentError(f"{name} has shape {tuple(points.shape)}, expected [rows, 2 or 3]")
        self.dtype = coordinate_dtype(name, self.framework.dtype(points))
        self.points = self.framework.contiguous(points, self.dtype)
        self.rows: int = points.shape[0]
        label = f"the offsets of {name}"
        if _is_captured(offsets):  # the kernels check them
            owner, offsets = framework_of(label, offsets)
            offsets = as_index(owner, offsets)
            self.offsets = owner.contiguous(offsets, owner.dtype(offsets))
            packed_offsets = owner.describe(self.offsets, offsets.shape)
        else:
            self.offsets = host_numbers(label, [0, self.rows] if offsets is None else offsets)
            packed_offsets = pack_numbers(self.offsets)
            if is_tensor(offsets):
                _expect_uncut(name, self.offsets, self.rows)
        self.count: int = max(math.prod(self.offsets.shape) - 1, 0)
        self._parts = self.framework.describe(self.points, points.shape), packed_offsets
        self.packed = struct.pack("PP", *map(address, self._parts))


class Site:
    """Where some points are, and calls that run there."""

    def __init__(self, clouds: Clouds, context: Context) -> None:
        self.framework, self.context = clouds.framework, context
        self.dtype, self.count, self.rows = clouds.dtype, clouds.count, clouds.rows
        self.device = self.framework.device(clouds.points)
        self._like = self.framework.empty((0,), self.dtype, clouds.points)

    def empty(self, shape: tuple[int, ...], dtype: str) -> tuple[Array, bytes]:
        array = self.framework.empty(shape, dtype, self._like)
        return array, self.framework.describe(array, shape)

    def call(self, query_rows: int) -> tuple[bytes, Array]:
        """With its workspace, which must outlive the C call."""
        stream = self.framework.stream(self.device)
        if self.device == HOST:
            return pack_call(stream), None
        size = ctypes.c_int64()
        check(
            _workspace_bytes(
                self.context.handle,
                self.device,
                DTYPES[self.dtype],
                self.count,
                self.rows,
                query_rows,
                ctypes.byref(size),
            )
        )
        workspace = self.framework.empty((size.value,), "uint8", self._like)
        return pack_call(stream, self.framework.pointer(workspace), size.value), workspace

"""Clouds as the C library takes them."""

import ctypes
import struct
from typing import Any

import numpy as np

from geodet._arrays import Array, Framework, adopt, is_tensor, working_dtype
from geodet._context import Context
from geodet._errors import ArgumentError
from geodet._library import DTYPES, HOST, address, check, declare, pack_array, pack_call

_workspace_bytes = declare("geodet_points_workspace_bytes", "piilllp")


def host_numbers(name: str, numbers: Any) -> Array:
    """As int64 on the host. From a GPU, that waits for the stream."""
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
    return pack_array(numbers.ctypes.data, "int64", HOST, numbers.shape)


def _framework_of(name: str, points: Array) -> tuple[Framework, Array]:
    if not is_tensor(points):
        framework, (points,) = adopt(**{name: points})
        return framework, points
    from geodet._tensors import TORCH

    if not (points.is_cpu or points.is_cuda):
        raise ArgumentError(f"{name} is on {points.device}, expected the CPU or a CUDA device")
    return TORCH, points.detach().resolve_neg()


class Clouds:
    """It keeps alive all that `packed` points to."""

    def __init__(self, name: str, points: Array, offsets: Any) -> None:
        self.framework, points = _framework_of(name, points)
        if points.ndim != 2 or points.shape[1] not in (2, 3):
            raise ArgumentError(f"{name} has shape {tuple(points.shape)}, expected [rows, 2 or 3]")
        self.dtype = working_dtype(name, self.framework.dtype(points), "real")
        self.points = self.framework.contiguous(points, self.dtype)
        self.rows: int = points.shape[0]
        self.offsets = host_numbers(
            f"the offsets of {name}", [0, self.rows] if offsets is None else offsets
        )
        self.count: int = max(self.offsets.size - 1, 0)
        self._parts = self.framework.describe(self.points, points.shape), pack_numbers(self.offsets)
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

"""Arrays and streams as the C library takes them."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from geodet._abi import c
from geodet._abi.loader import HOST
from geodet._errors import ArgumentError, CaptureError, UnsupportedError
from geodet._ops.framework import Array, Framework, Shape

_MOST_AXES = len(c.Array().shape)
copy_descriptor = c.Array.from_buffer_copy
_CALL_BYTES = ctypes.sizeof(c.Call)


@functools.lru_cache(1024)
def _without_data(dtype: str, device: int, shape: Shape) -> bytes:
    """Copying these bytes is several times as fast as filling the fields."""
    return bytes(c.Array(None, c.DTYPE[dtype], device, len(shape), tuple(shape)))


def descriptor(pointer: int, dtype: str, device: int, shape: Shape, owner: Array = None) -> c.Array:
    """It keeps `owner` alive."""
    described = copy_descriptor(_without_data(dtype, device, shape))
    described.data, described.owner = pointer, owner
    return described


def _expect_describable(name: str, dtype: str, shape: Shape) -> None:
    if dtype not in c.DTYPE:
        counts = name in ("index", "groups", "offsets")
        expected = "whole numbers" if counts else "a real dtype, or int32 or int64"
        raise ArgumentError(f"{name} has dtype {dtype}, expected {expected}")
    if len(shape) > _MOST_AXES:
        raise ArgumentError(f"{name} has {len(shape)} axes, expected {_MOST_AXES} at most")


def template(name: str, dtype: str, device: int, shape: Shape) -> bytes:
    """A descriptor that lacks only its data, for a caller that keeps it between calls."""
    _expect_describable(name, dtype, shape)
    return _without_data(dtype, device, shape)


def filled(kept: bytes, pointer: int) -> c.Array:
    """From a template. The caller keeps the memory alive."""
    described = copy_descriptor(kept)
    described.data = pointer
    return described


@functools.lru_cache(64)
def name_of(dtype: np.dtype[Any]) -> str:
    """NumPy spells it anew each time, which takes microseconds."""
    return dtype.name


def host_descriptor(array: Array, shape: Shape | None = None) -> Any:
    """Of a contiguous NumPy array, which it keeps alive. None stays None."""
    if array is None:
        return None
    address = array.__array_interface__["data"][0]
    return descriptor(address, name_of(array.dtype), HOST, shape or array.shape, array)


def pointer_to(struct: Any) -> Any:
    """For a field of another struct, which then keeps it alive."""
    return None if struct is None else ctypes.pointer(struct)


def is_captured(framework: Framework, value: Any) -> bool:
    """Whether it is on a GPU that cannot be waited for now."""
    if not framework.owns(value):
        return False
    device = framework.device(value)
    return device != HOST and framework.is_capturing(device)


def is_abstract(framework: Framework, value: Any) -> bool:
    return framework.owns(value) and framework.is_abstract(value)


def on_host(framework: Framework, name: str, values: Any) -> Array:
    """One of the framework's arrays, or anything that NumPy reads, as a NumPy array."""
    if not framework.owns(values):
        return np.asarray(values)
    if framework.is_abstract(values):
        raise UnsupportedError(
            f"{name} is traced, but its values are needed now; pass a NumPy array or a list"
        )
    if is_captured(framework, values):
        raise CaptureError(
            f"{name} is on a GPU whose stream is being captured; keep it on the host"
        )
    return framework.download(values)


def host_numbers(framework: Framework, name: str, numbers: Any) -> Array:
    """A copy in int64."""
    numbers = on_host(framework, name, numbers)
    if numbers.ndim > 1:
        raise ArgumentError(f"{name} has shape {numbers.shape}, expected a flat list of numbers")
    if numbers.size and numbers.dtype.kind not in "iu":
        raise ArgumentError(
            f"{name} has shape {numbers.shape} and dtype {numbers.dtype}, expected whole numbers"
        )
    return np.array(numbers, np.int64)


class Call:
    """One call of the library, on the device of `like` and the framework's current stream there."""

    __slots__ = ("device", "framework", "like", "stream")

    def __init__(self, framework: Framework, like: Array) -> None:
        self.framework, self.like, self.device = framework, like, framework.device(like)
        self.stream = framework.stream(self.device)

    def array(self, name: str, array: Array, shape: Shape | None = None) -> Any:
        """A descriptor that keeps its memory alive. None stays None."""
        if array is None:
            return None
        framework = self.framework
        dtype, shape = framework.dtype(array), array.shape if shape is None else shape
        if dtype not in c.DTYPE or len(shape) > _MOST_AXES:  # which saves a call
            _expect_describable(name, dtype, shape)
        array, pointer, device = framework.memory(array)
        return descriptor(pointer, dtype, device, shape, array)

    def is_captured(self) -> bool:
        """The default stream cannot be."""
        return self.stream != 0 and self.framework.is_capturing(self.device)

    def arrays(self, **arrays: Array) -> list[Any]:
        return [self.array(name, array) for name, array in arrays.items()]

    def copy_of(self, source: c.Array, dtype: str) -> Array:
        """Of an array on the host or on this device. It waits for the copy."""
        copy = self.framework.empty(tuple(source.shape[: source.ndim]), dtype, self.like)
        c.array_copy(source, self.array("the copy", copy), self.stream)
        return copy

    def options(self, workspace_bytes: int = 0) -> c.Call:
        """The last argument. A GPU's workspace comes from the framework's allocator."""
        if self.device == HOST or workspace_bytes == 0:
            return self.framework.options(_CALL_BYTES, self.stream)
        workspace = self.framework.empty((workspace_bytes,), "uint8", self.like)
        options = self.framework.options(
            _CALL_BYTES, self.stream, self.framework.pointer(workspace), workspace_bytes
        )
        options.owner = workspace
        return options

    def sized_by(self, workspace_bytes: Callable[..., None], context: Any, *problem: Any) -> c.Call:
        """`options`, with as much workspace as that C function asks for."""
        size = ctypes.c_int64()
        if self.device != HOST:
            workspace_bytes(context, self.device, *problem, size)
        return self.options(size.value)

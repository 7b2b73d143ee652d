"""Calls that run where an array is, and lists of pairs that are counted and then filled."""

import contextlib
import ctypes
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from geodet._arrays import Array, CuPy, Framework
from geodet._library import check, choose, declare, pack_call

_copy = declare("geodet_array_copy", "ppp")


class Place:
    """The framework and the device of an array, without the array."""

    def __init__(self, framework: Framework, array: Array) -> None:
        self.framework = framework
        self.device = framework.device(array)
        self._like = framework.empty((0,), "float32", array)

    def call(self) -> bytes:
        return pack_call(self.framework.stream(self.device))

    def describe(self, array: Array) -> bytes:
        return self.framework.describe(array, array.shape)

    def empty(self, shape: Sequence[int], dtype: str) -> Array:
        return self.framework.empty(shape, dtype, self._like)

    def copy_of(self, source: bytes, shape: Sequence[int], dtype: str) -> Array:
        """Of an array on the host or on this device. It waits for the copy."""
        copy = self.empty(shape, dtype)
        check(_copy(source, self.describe(copy), self.framework.stream(self.device)))
        return copy

    def current(self) -> AbstractContextManager[object]:
        """For the framework's own arithmetic: CuPy computes on the current device."""
        if isinstance(self.framework, CuPy):
            return self.framework._on(self.device)
        return contextlib.nullcontext()


def check_index_dtype(index_dtype: str) -> str:
    choose("index_dtype", index_dtype, {"int64": 0, "int32": 1})
    return index_dtype


def count_pairs(place: Place, rows: int, count: Callable[..., int]) -> tuple[Array, int]:
    """The offsets and the total. `count` takes the last three arguments of the C function."""
    offsets = place.empty((rows + 1,), "int64")
    total = ctypes.c_int64()
    check(count(place.describe(offsets), ctypes.byref(total), place.call()))
    return offsets, total.value

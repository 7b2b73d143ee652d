"""NumPy's arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from geodet._abi.loader import HOST
from geodet._frameworks import numpy_passes
from geodet._ops.call import name_of
from geodet._ops.framework import Array, Framework


class NumPy(Framework):
    name, xp = "NumPy", np

    def owns(self, value: object) -> bool:
        return isinstance(value, self.xp.ndarray)

    def dtype(self, array: Array) -> str:
        return name_of(array.dtype)

    def exact_dtype(self, array: Array) -> Any:
        return array.dtype

    def native_dtype(self, array: Array) -> Any:
        return array.dtype.newbyteorder("=")

    def device(self, array: Array) -> int:
        return HOST

    def contiguous(self, array: Array, dtype: str) -> Array:
        if array.dtype == dtype and array.flags.carray:
            return array
        return numpy_passes.converted(array, dtype)  # also mends FITS's big-endian arrays

    def strides(self, array: Array) -> Sequence[int] | None:
        return tuple(array.strides)

    def concatenate(self, parts: Sequence[Array], axis: int) -> Array:
        return numpy_passes.concatenate(parts, axis)

    def empty(self, shape: Sequence[int], dtype: str, like: Array) -> Array:
        return self.xp.empty(tuple(shape), dtype)

    def arange(self, count: int, dtype: str, like: Array) -> Array:
        return self.xp.arange(count, dtype=dtype)

    def upload(self, values: Array, like: Array = None) -> Array:
        return values

    def download(self, array: Array) -> Array:
        return array

    def pointer(self, array: Array) -> int:
        return int(array.__array_interface__["data"][0])

    def stream(self, device: int) -> int:
        return 0

    def is_capturing(self, device: int) -> bool:
        return False


NUMPY = NumPy()

"""CuPy's arrays. It computes on the current device, which `entry` has made that of the arrays."""

from collections.abc import Sequence

import cupy

from geodet._frameworks.numpy import NumPy
from geodet._ops.framework import Array


class CuPy(NumPy):
    name, xp = "CuPy", cupy

    def device(self, array: Array) -> int:
        return int(array.device.id)

    def contiguous(self, array: Array, dtype: str) -> Array:
        return array.astype(dtype, order="C", copy=False)

    def concatenate(self, parts: Sequence[Array], axis: int) -> Array:
        return cupy.concatenate(parts, axis)

    def upload(self, values: Array, like: Array = None) -> Array:
        if like is None:
            return values
        array = cupy.asarray(values)
        cupy.cuda.get_current_stream().synchronize()
        return array

    def download(self, array: Array) -> Array:
        return array.get()

    def pointer(self, array: Array) -> int:
        return int(array.data.ptr)

    def stream(self, device: int) -> int:
        return int(cupy.cuda.get_current_stream(device).ptr)

    def is_capturing(self, device: int) -> bool:
        return bool(cupy.cuda.get_current_stream(device).is_capturing())


CUPY = CuPy()

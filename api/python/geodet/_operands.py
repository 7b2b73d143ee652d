"""The arrays of one call of the C library."""

from collections.abc import Sequence

from geodet._arrays import Array, Framework
from geodet._errors import ArgumentError
from geodet._library import DTYPES, MAX_DIMS, pack_array, pack_call


class Operands:
    """Describes them, and keeps their copies and the workspace alive for as long as it lives."""

    __slots__ = ("_framework", "_kept", "_like", "device")

    def __init__(self, framework: Framework, like: Array) -> None:
        self._framework, self._like = framework, like
        self._kept: list[Array] = []
        self.device = framework.device(like)

    def read(self, name: str, array: Array, shape: Sequence[int] | None = None) -> bytes | None:
        """None stays None. The library checks more closely which dtypes it takes."""
        if array is None:
            return None
        framework = self._framework
        dtype = framework.dtype(array)
        if dtype not in DTYPES:
            counts = name in ("index", "groups")
            expected = "whole numbers" if counts else "a real dtype, or int32 or int64"
            raise ArgumentError(f"{name} has dtype {dtype}, expected {expected}")
        shape = array.shape if shape is None else shape
        if len(shape) > MAX_DIMS:
            raise ArgumentError(f"{name} has {len(shape)} axes, expected {MAX_DIMS} at most")
        array = framework.contiguous(array, dtype)
        self._kept.append(array)
        return pack_array(framework.pointer(array), dtype, framework.device(array), shape)

    def write(
        self, shape: Sequence[int], dtype: str, seen_as: Sequence[int] | None = None
    ) -> tuple[Array, bytes]:
        array = self._framework.empty(shape, dtype, self._like)
        pointer = self._framework.pointer(array)
        return array, pack_array(pointer, dtype, self.device, seen_as or shape)

    def call(self, workspace_bytes: int = 0) -> bytes:
        stream = self._framework.stream(self.device)
        if not workspace_bytes:
            return pack_call(stream)
        workspace = self._framework.empty((workspace_bytes,), "uint8", self._like)
        self._kept.append(workspace)
        return pack_call(stream, self._framework.pointer(workspace), workspace_bytes)

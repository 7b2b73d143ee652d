"""What the library needs from an array framework, and that for NumPy and CuPy."""

import contextlib
import functools
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, TypeAlias

import numpy as np

from geodet._errors import ArgumentError
from geodet._library import HOST, pack_array

Array: TypeAlias = Any
"""A NumPy array, a PyTorch tensor or a CuPy array."""


class Framework(ABC):
    @property
    @abstractmethod
    def module(self) -> Any:
        """For the functions that all three have under one name, such as `where` and `stack`."""

    @abstractmethod
    def dtype(self, array: Array) -> str:
        """NumPy's name for it."""

    @abstractmethod
    def device(self, array: Array) -> int: ...

    @abstractmethod
    def pointer(self, array: Array) -> int: ...

    @abstractmethod
    def contiguous(self, array: Array, dtype: str) -> Array:
        """The array itself if the library can read it as `dtype`; otherwise a copy."""

    @abstractmethod
    def empty(self, shape: Sequence[int], dtype: str, like: Array) -> Array:
        """From the framework's allocator, on the device of `like`."""

    @abstractmethod
    def arange(self, count: int, like: Array) -> Array:
        """In float64, on the device of `like`."""

    @abstractmethod
    def upload(self, values: Array, like: Array) -> Array:
        """A NumPy array, on the device of `like`. It waits for the copy."""

    @abstractmethod
    def stream(self, device: int) -> int: ...

    @abstractmethod
    def is_capturing(self, device: int) -> bool: ...

    def exact_dtype(self, array: Array) -> Any:
        """What `contiguous` and `empty` need to keep any dtype, even one that has no name."""
        return self.dtype(array)

    def describe(self, array: Array, shape: Sequence[int]) -> bytes:
        return pack_array(self.pointer(array), self.dtype(array), self.device(array), shape)


@functools.lru_cache(64)
def _name_of(dtype: np.dtype[Any]) -> str:
    """NumPy spells it anew each time, which takes microseconds."""
    return dtype.name


class NumPy(Framework):
    @property
    def module(self) -> Any:
        return np

    def exact_dtype(self, array: Array) -> Any:
        return array.dtype

    def dtype(self, array: Array) -> str:
        return _name_of(array.dtype)

    def device(self, array: Array) -> int:
        return HOST

    def pointer(self, array: Array) -> int:
        return int(array.__array_interface__["data"][0])

    def contiguous(self, array: Array, dtype: str) -> Array:
        return np.require(array, dtype, ("C", "A"))  # also mends FITS's big-endian arrays

    def empty(self, shape: Sequence[int], dtype: str, like: Array) -> Array:
        return np.empty(shape, dtype)

    def arange(self, count: int, like: Array) -> Array:
        return np.arange(count, dtype=np.float64)

    def upload(self, values: Array, like: Array) -> Array:
        return values

    def stream(self, device: int) -> int:
        return 0

    def is_capturing(self, device: int) -> bool:
        return False


class CuPy(NumPy):
    @property
    def module(self) -> Any:
        return sys.modules["cupy"]

    def device(self, array: Array) -> int:
        return int(array.device.id)

    def pointer(self, array: Array) -> int:
        return int(array.data.ptr)

    def contiguous(self, array: Array, dtype: str) -> Array:
        if array.flags.c_contiguous and array.dtype == dtype:
            return array
        with self._on(array.device.id):
            return array.astype(dtype, order="C")

    def empty(self, shape: Sequence[int], dtype: str, like: Array) -> Array:
        with self._on(like.device.id):
            return self.module.empty(tuple(shape), dtype)

    def arange(self, count: int, like: Array) -> Array:
        with self._on(like.device.id):
            return self.module.arange(count, dtype=np.float64)

    def upload(self, values: Array, like: Array) -> Array:
        with self._on(like.device.id):
            array = self.module.asarray(values)
            self.module.cuda.get_current_stream().synchronize()
            return array

    def stream(self, device: int) -> int:
        return int(self.module.cuda.get_current_stream(device).ptr)

    def is_capturing(self, device: int) -> bool:
        return bool(self.module.cuda.get_current_stream(device).is_capturing())

    @staticmethod
    def _on(device: int) -> AbstractContextManager[object]:
        cuda = sys.modules["cupy"].cuda
        scope: AbstractContextManager[object] = (
            contextlib.nullcontext() if cuda.runtime.getDevice() == device else cuda.Device(device)
        )
        return scope


_NUMPY = NumPy()
_CUPY = CuPy()


def is_tensor(array: Array) -> bool:
    """Without importing PyTorch: a caller who has a tensor has done so."""
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(array, torch.Tensor)


def beside(*values: object) -> AbstractContextManager[object]:
    """CuPy computes on the current device, so this makes that of its first array current."""
    if cupy := sys.modules.get("cupy"):
        for value in values:
            if isinstance(value, cupy.ndarray):
                return CuPy._on(value.device.id)
    return contextlib.nullcontext()


def _hides_values(given: Array) -> bool:
    if isinstance(given, list | tuple):
        return any(map(_hides_values, given))
    return bool(np.ma.is_masked(given))


def adopt(**arrays: Array) -> tuple[Framework, list[Array]]:
    """The framework of the first array, and all of them as its arrays. None stays None."""
    cupy = sys.modules.get("cupy")
    kinds = {
        name: "PyTorch"
        if is_tensor(a)
        else "CuPy"
        if cupy and isinstance(a, cupy.ndarray)
        else "NumPy"
        for name, a in arrays.items()
        if a is not None
    }
    first = next(iter(arrays))
    if first not in kinds:
        raise ArgumentError(f"{first} is None, expected an array")
    for name, kind in kinds.items():
        if kind != kinds[first]:
            raise ArgumentError(f"{name} is a {kind} array, but {first} is a {kinds[first]} one")
        if _hides_values(arrays[name]):
            raise ArgumentError(
                f"{name} holds a masked array, whose mask would be lost; pass its .filled(0)"
            )
    if kinds[first] == "CuPy":
        return _CUPY, list(arrays.values())
    return _NUMPY, [None if array is None else np.asarray(array) for array in arrays.values()]


_WORKING_DTYPES = {
    "real": {
        "float16": "float32",
        "bfloat16": "float32",
        "float32": "float32",
        "float64": "float64",
    },
    "complex": {"complex32": "complex64", "complex64": "complex64", "complex128": "complex128"},
    "bool": {"bool": "bool"},
}


def working_dtype(name: str, dtype: str, kind: str) -> str:
    """What an array of `kind` is computed in: 16-bit values become 32-bit ones."""
    dtypes = _WORKING_DTYPES[kind]
    if dtype not in dtypes:
        expected = " or ".join(dict.fromkeys(dtypes.values()))
        raise ArgumentError(f"{name} has dtype {dtype}, expected {expected}")
    return dtypes[dtype]


def coordinate_dtype(name: str, dtype: str) -> str:
    """What coordinates are computed in: whole numbers become float64."""
    return "float64" if dtype.startswith(("int", "uint")) else working_dtype(name, dtype, "real")


_INDEX_DTYPES = dict.fromkeys(("int8", "int16", "uint8", "uint16"), "int32") | dict.fromkeys(
    ("uint32", "uint64"), "int64"
)


def as_index(framework: Framework, numbers: Array) -> Array:
    """Whole numbers of any width, in one that the library takes. Anything else stays as it is."""
    wide = None if numbers is None else _INDEX_DTYPES.get(framework.dtype(numbers))
    return numbers if wide is None else framework.contiguous(numbers, wide)

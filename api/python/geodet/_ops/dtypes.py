"""Which dtypes the library computes in."""

import math
from typing import Any, TypeAlias

import numpy as np

from geodet._abi import c
from geodet._checks import choose
from geodet._errors import ArgumentError
from geodet._ops.framework import Array, Framework

IndexDtype: TypeAlias = Any
"""The name "int64" or "int32", or that dtype of NumPy's or PyTorch's."""
COMPLEX = {"float32": "complex64", "float64": "complex128"}
REAL = {"complex64": "float32", "complex128": "float64"}
_WORKING = {
    "real": dict.fromkeys(("float16", "bfloat16", "float32"), "float32") | {"float64": "float64"},
    "complex": {"complex32": "complex64", "complex64": "complex64", "complex128": "complex128"},
    "bool": {"bool": "bool"},
}
_INDEX = {name: c.DTYPE[name] for name in ("int64", "int32")}
_WIDER_INDEX = dict.fromkeys(("int8", "int16", "uint8", "uint16"), "int32")
_WIDER_INDEX |= dict.fromkeys(("uint32", "uint64"), "int64")
FLOAT32_PI = float(np.float32(math.pi))  # above pi, so it would be past the south pole


def working_dtype(name: str, dtype: str, kind: str) -> str:
    """What an array of `kind` is computed in: 16-bit values become 32-bit ones."""
    dtypes = _WORKING[kind]
    if dtype not in dtypes:
        expected = " or ".join(dict.fromkeys(dtypes.values()))
        raise ArgumentError(f"{name} has dtype {dtype}, expected {expected}")
    return dtypes[dtype]


def widened(framework: Framework, name: str, array: Array, kind: str) -> Array:
    """For use outside an operation, so that the framework narrows the gradient again."""
    return framework.contiguous(array, working_dtype(name, framework.dtype(array), kind))


def coordinate_dtype(name: str, dtype: str) -> str:
    """What coordinates are computed in: whole numbers become float64."""
    return "float64" if dtype.startswith(("int", "uint")) else working_dtype(name, dtype, "real")


def as_coordinates(framework: Framework, name: str, points: Array) -> Array:
    """In `coordinate_dtype`. For 64-bit integers it waits for a GPU."""
    given = framework.dtype(points)
    points = framework.converted(points, coordinate_dtype(name, given))
    if not given.endswith("int64") or not len(points):
        return points
    if framework.is_abstract(points):  # no error can be raised, and a rounded point would be wrong
        return framework.xp.where(abs(points) < 2**53, points, np.nan)
    if abs(points).max() >= 2**53:
        raise ArgumentError(
            f"{name} has whole numbers of 2^53 or more, which float64 would round; "
            "subtract an origin first"
        )
    return points


def as_angles(framework: Framework, angles: Array) -> Array:
    """Directions `[..., 2]` in float64. For `launch`, since JAX may lack that dtype outside."""
    if framework.dtype(angles) != "float32":
        return angles
    xp, angles = framework.xp, framework.contiguous(angles, "float64")
    colatitudes = xp.where(angles[..., 0] == FLOAT32_PI, math.pi, angles[..., 0])
    return xp.stack([colatitudes, angles[..., 1]], -1)


def checked_directions(framework: Framework, angles: Array) -> Array:
    """Angles `[..., 2]`, contiguous and in `coordinate_dtype`."""
    if angles is None or tuple(angles.shape[-1:]) != (2,):
        found = "is None" if angles is None else f"has shape {tuple(angles.shape)}"
        raise ArgumentError(
            f"angles {found}, expected a shape that ends in 2: colatitude and longitude"
        )
    return framework.contiguous(angles, coordinate_dtype("angles", framework.dtype(angles)))


def as_index(framework: Framework, numbers: Array) -> Array:
    """Whole numbers of any width, in one that the library takes. Anything else stays as it is."""
    given = "" if numbers is None else framework.dtype(numbers)
    wide = _WIDER_INDEX.get(given)
    if wide is None:
        return numbers
    signed = framework.contiguous(numbers, wide)
    if given != f"u{framework.dtype(signed)}":
        return signed
    # Those of the upper half must stay out of range, and not wrap to -1.
    return framework.xp.where(signed < 0, np.iinfo(given[1:]).max, signed)


def check_index_dtype(index_dtype: IndexDtype) -> str:
    """Its name."""
    name = index_dtype
    if not isinstance(name, str):
        scalar = isinstance(name, type) and issubclass(name, np.signedinteger)
        spelt = str(np.dtype(name) if scalar else name).removeprefix("torch.")
        name = spelt if spelt in _INDEX else name
    choose("index_dtype", name, _INDEX)
    return str(name)

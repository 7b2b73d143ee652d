"""Which framework an array belongs to. None is imported before the caller has done so."""

import sys
from typing import Any

import numpy as np

from geodet._errors import ArgumentError
from geodet._frameworks.numpy import NUMPY
from geodet._ops.call import on_host
from geodet._ops.framework import Array, Framework

_BY_TYPE: dict[type, Framework] = {}


def framework_of(value: object) -> Framework:
    """NumPy, for all that is no other's array."""
    if value is None or isinstance(value, np.ndarray):
        return NUMPY
    if known := _BY_TYPE.get(type(value)):
        return known
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        from geodet._frameworks.torch import TORCH

        return _BY_TYPE.setdefault(type(value), TORCH)
    if (cupy := sys.modules.get("cupy")) and isinstance(value, cupy.ndarray):
        from geodet._frameworks.cupy import CUPY

        return _BY_TYPE.setdefault(type(value), CUPY)
    return NUMPY


def _expect_nothing_lost(name: str, given: Array) -> None:
    """In making a NumPy array of it."""
    if isinstance(given, list | tuple):
        for part in given:
            if type(part) not in (float, int):
                _expect_nothing_lost(name, part)
    elif np.ma.is_masked(given):
        raise ArgumentError(
            f"{name} holds a masked array, whose mask would be lost; pass its .filled(0)"
        )
    elif (owner := framework_of(given)) is not NUMPY:
        raise ArgumentError(
            f"{name} is a list of {owner.name} arrays, expected one array; "
            "stack or concatenate them"
        )


def adopt(**arrays: Array) -> tuple[Framework, list[Array]]:
    """The framework of the first array, and all of them as its arrays. None stays None."""
    adopted: list[Array] = []
    for name, array in arrays.items():
        if not adopted:
            if array is None:
                raise ArgumentError(f"{name} is None, expected an array")
            framework, first_name = framework_of(array), name
        elif array is not None:
            framework.expect_beside(name, array, framework_of(array), first_name, adopted[0])
        ready = framework is not NUMPY or array is None or type(array) is np.ndarray
        if not ready:
            _expect_nothing_lost(name, array)
        adopted.append(array if ready else np.asarray(array))
    return framework, adopted


def in_memory(name: str, array: Array) -> tuple[Framework, Array]:
    """`adopt`, for an operation that no framework traces."""
    framework, (array,) = adopt(**{name: array})
    return framework, framework.in_memory(name, array)


def readable(framework: Framework, name: str, numbers: Any) -> Any:
    """Numbers for the host may be of any framework. An operation knows its own, and NumPy's."""
    own = framework_of(numbers)
    return numbers if own is framework or own is NUMPY else on_host(own, name, numbers)

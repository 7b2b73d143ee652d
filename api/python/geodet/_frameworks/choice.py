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
    if (jax := sys.modules.get("jax")) and isinstance(value, getattr(jax, "Array", ())):
        from geodet._frameworks.jax import JAX

        return _BY_TYPE.setdefault(type(value), JAX)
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


def _taken(framework: Framework, name: str, array: Array) -> Array:
    """By a framework that takes NumPy's arrays."""
    owner = framework_of(array)
    if array is None or owner is framework:
        return array
    if owner is not NUMPY:
        raise ArgumentError(
            f"{name} is a {owner.name} array, but another is a {framework.name} one"
        )
    _expect_nothing_lost(name, array)
    return framework.take(name, np.asarray(array))


def adopt(**arrays: Array) -> tuple[Framework, list[Array]]:
    """The framework of the first array, and all of them as its arrays. None stays None.

    A framework that takes NumPy's arrays may have any of them.
    """
    adopted: list[Array] = []
    for name, array in arrays.items():
        if not adopted:
            if array is None:
                raise ArgumentError(f"{name} is None, expected an array")
            framework, first_name = framework_of(array), name
        elif array is not None:
            owner = framework_of(array)
            if owner is not framework and (owner.takes_numpy or framework.takes_numpy):
                framework = owner if owner.takes_numpy else framework
                return framework, [_taken(framework, *named) for named in arrays.items()]
            framework.expect_beside(name, array, owner, first_name, adopted[0])
        ready = framework is not NUMPY or array is None or type(array) is np.ndarray
        if not ready:
            _expect_nothing_lost(name, array)
        adopted.append(array if ready else np.asarray(array))
    return framework, adopted


def adopt_first(name: str, array: Array, *others: Any) -> tuple[Framework, Array]:
    """`adopt`, for an array whose companions are adopted later, or only read."""
    framework, (array,) = adopt(**{name: array})
    for owner in map(framework_of, others if framework is NUMPY else ()):
        if owner.takes_numpy:
            return owner, owner.take(name, array)
    return framework, array


def in_memory(name: str, array: Array) -> tuple[Framework, Array]:
    """`adopt`, for an operation that no framework traces."""
    framework, (array,) = adopt(**{name: array})
    return framework, framework.in_memory(name, array)


def readable(framework: Framework, name: str, numbers: Any) -> Any:
    """Numbers for the host may be of any framework. An operation knows its own, and NumPy's."""
    own = framework_of(numbers)
    return numbers if own is framework or own is NUMPY else on_host(own, name, numbers)

"""Objects as arrays of numbers, so that a compiled graph can make them and pass them on."""

import secrets
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from geodet._errors import ArgumentError
from geodet._ops.framework import Array, Shape

_objects: dict[int, Any] = {}


def hold(objects: Sequence[object], batch: Shape) -> Array:
    """A NumPy array `[*batch, 1]`. The objects live as long as its memory."""
    handles = np.empty((*batch, 1), np.int64)
    for place, value in enumerate(objects):
        # Not a counter: a handle that another process saved must name nothing in this one.
        handles.flat[place] = number = secrets.randbits(63)
        _objects[number] = value
        weakref.finalize(handles, _objects.pop, number)
    return handles


def held(handle: Array) -> Any:
    if (value := _objects.get(handle.item())) is None:
        raise ArgumentError("the index no longer exists; a copy of its handle does not keep it")
    return value

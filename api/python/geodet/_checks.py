"""Checks of the numbers and words that callers give."""

import contextlib
import operator
from collections.abc import Mapping
from typing import Any, SupportsIndex

from geodet._errors import ArgumentError


def _shown(value: object) -> str:
    """An array's own text would fill the screen."""
    if type(value).__name__.endswith("Tracer"):
        return "traced by JAX (make it a static argument)"
    shape = getattr(value, "shape", ())
    return (
        f"an array of shape {tuple(shape)}" if isinstance(shape, tuple) and shape else repr(value)
    )


def whole_number(name: str, value: SupportsIndex, least: int = 0) -> int:
    """Checked here, since ctypes would wrap a large number and -1 would ask for a default."""
    try:
        number = operator.index(value)
    except TypeError:
        raise ArgumentError(f"{name} is {_shown(value)}, expected a whole number") from None
    if not least <= number < 1 << 62:
        raise ArgumentError(f"{name} is {number}, expected {least} or more, and below 2^62")
    return number


def real_number(name: str, value: Any) -> float:
    """`float`, but it parses no text."""
    if not isinstance(value, str | bytes):
        with contextlib.suppress(TypeError, ValueError):
            return float(value)
    raise ArgumentError(f"{name} is {_shown(value)}, expected a real number")


def choose(name: str, value: str, choices: Mapping[str, int]) -> int:
    if not isinstance(value, str) or value not in choices:
        expected = " or ".join(f'"{choice}"' for choice in choices)
        raise ArgumentError(f"{name} is {_shown(value)}, expected {expected}")
    return choices[value]

"""All of a call but its JAX arrays: what a primitive holds, and what names its recording."""

import functools
import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from geodet._abi import c
from geodet._ops.operation import Operation

OPERAND = "operand"


def _variables() -> tuple[str | None, ...]:
    """Those that choose the context."""
    return os.environ.get("GEODET_BACKEND"), os.environ.get("GEODET_CHECK")


@dataclass(frozen=True)
class Constant:
    """Numbers that an operation reads on the host. They compare by value."""

    value: Any = field(compare=False, repr=False)
    """A copy, since the caller may write to its own before the call is compiled."""
    source: Any = field(compare=False, repr=False)
    """If it is the handle of an index, it keeps the index alive."""
    digest: str

    @classmethod
    def of(cls, numbers: Any) -> "Constant":
        array = np.asarray(numbers)
        content = f"{array.dtype}{array.shape}".encode() + array.tobytes()
        kept = numbers if isinstance(numbers, int) else array.copy()
        return cls(kept, array, hashlib.blake2b(content, digest_size=16).hexdigest())


@dataclass(frozen=True, repr=False)
class Signature:
    operation: Operation
    settings: Any
    places: tuple[str | Constant | None, ...]
    """For each of the operation's arrays."""
    wide: bool
    """Whether results may have 64 bits."""
    variables: tuple[str | None, ...] = field(default_factory=_variables)
    spelt: str = field(init=False)
    """The settings, since 0.0 equals -0.0."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "spelt", repr(self.settings))

    def __repr__(self) -> str:
        return f"{self.operation.name}:{self.spelt}"

    def describe(self) -> str:
        """The same in every process in which it means the same."""
        return f"{c.version()} {self!r} {self.places} {_variables()}"

    @functools.cached_property
    def names(self) -> list[str]:
        """Of the operands."""
        pairs = zip(self.operation.names, self.places, strict=True)
        return [name for name, place in pairs if place is OPERAND]

    @property
    def has_values_checked(self) -> bool:
        """Whether the library waits for a GPU to read them."""
        return bool(self.variables[1]) or any("offsets" in name for name in self.names)

    def spread(self, operands: Sequence[Any]) -> list[Any]:
        """A value for each operand, as one for each array. The others get None."""
        remaining = iter(operands)
        return [next(remaining) if place is OPERAND else None for place in self.places]

    def arguments(self, operands: Sequence[Any]) -> tuple[Any, ...]:
        """As the operation's methods take them."""
        pairs = zip(self.places, self.spread(operands), strict=True)
        arrays = (place.value if isinstance(place, Constant) else x for place, x in pairs)
        return *arrays, self.settings

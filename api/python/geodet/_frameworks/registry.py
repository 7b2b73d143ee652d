"""The public functions by name, since a compiled graph can hold a name and not a function."""

from collections.abc import Callable
from typing import Any

TRACEABLE: dict[str, Callable[..., Any]] = {}

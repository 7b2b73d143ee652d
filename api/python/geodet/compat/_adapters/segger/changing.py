"""Decorators that put a function in the place of Segger's of the same name, and count its calls."""

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any

from geodet.compat._redirect.replacing import Function
from geodet.compat._redirect.tally import count


def _name(owner: Any) -> str:
    if isinstance(owner, ModuleType):
        return owner.__name__
    return f"{owner.__module__}.{owner.__qualname__}"


def wraps(owner: Any) -> Callable[[Function], None]:
    """In a module or class. The function gets Segger's own as its first argument."""

    def install(ours: Function) -> None:
        theirs = getattr(owner, ours.__name__)

        @functools.wraps(theirs)
        def call(*arguments: Any, **keywords: Any) -> Any:
            result = ours(theirs, *arguments, **keywords)
            count(f"{_name(owner)}.{ours.__name__}")
            return result

        setattr(owner, ours.__name__, call)

    return install


def replaces(owner: Any) -> Callable[[Function], None]:
    """In a module or class."""

    def install(ours: Function) -> None:
        @wraps(owner)
        @functools.wraps(ours)
        def call(_: Function, *arguments: Any, **keywords: Any) -> Any:
            return ours(*arguments, **keywords)

    return install

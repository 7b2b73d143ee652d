"""Answers one module's imports with other objects, and leaves those of all other modules alone.

A made-up `cupy` in `sys.modules` would mislead every library that probes for it.
"""

import builtins
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any, NoReturn

from geodet._errors import UnsupportedError


class _Absent(type):
    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        setattr(cls, name, absent(f"{cls.__name__}.{name}"))
        return getattr(cls, name)

    def __call__(cls, *arguments: Any, **keywords: Any) -> NoReturn:
        raise UnsupportedError(
            f"this part of Segger calls {cls.__name__}, for which geodet has no stand-in; "
            "it needs RAPIDS, and a run without geodet"
        )


def absent(name: str, **members: Any) -> Any:
    """A package with these members. Any other can be named in an annotation, but not called."""
    return _Absent(name, (), members)


def answer(module: ModuleType, answers: Mapping[str, Any]) -> None:
    """Call it before the module runs. It holds for the imports inside its functions too.

    A key is a package, with all below it, or one dotted name for `from NAME import ...`.
    """

    def import_(
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> Any:
        package, *inner = name.split(".")
        if level == 0 and fromlist and name in answers:
            return answers[name]
        if level or package not in answers:
            return builtins.__import__(name, globals, locals, fromlist, level)
        found = answers[package]
        for part in inner if fromlist else ():
            found = getattr(found, part)
        return found

    vars(module)["__builtins__"] = vars(builtins) | {"__import__": import_}

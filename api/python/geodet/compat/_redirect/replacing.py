"""Functions that try geodet first, and putting them wherever the real ones are known."""

import functools
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from geodet._errors import MismatchError, UnsupportedError
from geodet._frameworks.entry import give_own_code
from geodet.compat._redirect.tally import count, count_left

Function = Callable[..., Any]


def serving(
    name: str,
    ours: Function,
    theirs: Function | None = None,
    refusals: tuple[type[Exception], ...] = (UnsupportedError,),
) -> Function:
    """Counts its calls as `name`. Those that `ours` refuses go to `theirs`, if there is one."""

    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            result = ours(*arguments, **keywords)
        except MismatchError:
            count(f"{name} (failed its check)")  # since the program may swallow the error
            raise
        except refusals:
            if theirs is None:
                raise
        else:
            count(name)
            return result
        count_left(name)
        return theirs(*arguments, **keywords)

    give_own_code(call, name.rpartition(".")[2])
    functools.update_wrapper(call, theirs or ours)
    if theirs is None:  # pickle looks a function up by these
        call.__module__, _, call.__qualname__ = name.rpartition(".")
    vars(call)["__prepare_scriptable__"] = getattr(ours, "__prepare_scriptable__", lambda: ours)
    return call


def leaving(name: str, theirs: Function) -> Function:
    """The real function, counted as such."""

    @functools.wraps(theirs)
    def call(*arguments: Any, **keywords: Any) -> Any:
        count_left(name)
        return theirs(*arguments, **keywords)

    vars(call)["__prepare_scriptable__"] = lambda: theirs
    return call


def rebind(replacements: dict[Any, Any]) -> None:
    """Replaces each key under every name that a module outside geodet has for it."""
    by_identity = {id(old): new for old, new in replacements.items()}
    for name, module in list(sys.modules.items()):
        if issubclass(type(module), ModuleType) and name.partition(".")[0] != "geodet":
            # Not vars(), which would load a lazy module.
            names = ModuleType.__getattribute__(module, "__dict__")
            for key, value in list(names.items()):
                if id(value) in by_identity:
                    names[key] = by_identity[id(value)]

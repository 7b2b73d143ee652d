"""Fills a package with its stand-ins, whether the real one is there, missing or broken."""

import functools
import sys
from collections.abc import Collection, Mapping
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from geodet._errors import ArgumentError, BackendError, UnsupportedError
from geodet._frameworks.entry import give_own_code
from geodet.compat._redirect.finder import absence
from geodet.compat._redirect.packages import PACKAGES
from geodet.compat._redirect.replacing import Function, leaving, rebind, serving

REFUSALS = (UnsupportedError, ArgumentError, BackendError)
"""The real packages check less than geodet, and run on more kinds of device."""


class MissingPackageError(UnsupportedError, ImportError):
    """The work is the real package's, and there is none."""


def named(name: str, function: Function) -> Function:
    """pickle looks a function up by its module and name."""
    function.__module__, _, function.__qualname__ = name.rpartition(".")
    function.__name__ = function.__qualname__
    return function


def lacking(name: str, why: str) -> Function:
    def call(*_: Any, **__: Any) -> Any:
        package = name.partition(".")[0]
        raise MissingPackageError(f"geodet has no {name}, and the real {package} {why}")

    return named(name, call)


def declining(ours: Function, differs: Function) -> Function:
    """`ours`, but it refuses the arguments for which the real package's result would differ."""

    def call(*arguments: Any, **keywords: Any) -> Any:
        if differs(*arguments, **keywords):
            raise UnsupportedError("the real package's result would differ")
        return ours(*arguments, **keywords)

    give_own_code(call, ours.__name__)
    functools.update_wrapper(call, ours)
    vars(call).setdefault("__prepare_scriptable__", lambda: ours)
    return call


def add_module(name: str, members: Mapping[str, Any], is_package: bool = False) -> ModuleType:
    """A function of its parent that has the same name stays in front of it."""
    module = sys.modules[name] = ModuleType(name)
    module.__spec__ = ModuleSpec(name, None, is_package=is_package)
    vars(module).update(members, **({"__path__": []} if is_package else {}))
    parent, _, last = name.rpartition(".")
    vars(sys.modules[parent]).setdefault(last, module)
    return module


def _stand_in(name: str, ours: Any, theirs: Any) -> Any:
    if isinstance(ours, type):  # which counts its own calls
        return ours
    return named(name, serving(name, ours, theirs, REFUSALS) if ours else leaving(name, theirs))


def supply(
    module: ModuleType,
    ours: Mapping[str, Any],
    layout: Mapping[str, Collection[str]],
    also_exported: Collection[str] = (),
) -> None:
    """`layout` has the names in each submodule. Those that `ours` lacks are the real package's.

    The package itself has the names in `ours` and `also_exported`.
    """
    package, why, exported = module.__name__, absence(module), [*ours, *also_exported]
    homes = {name: f"{package}.{inner}" for inner, names in layout.items() for name in names}
    homes |= dict.fromkeys(exported, package)
    if why is None:
        replacements = {}
        for name, home in homes.items():
            if theirs := getattr(sys.modules.get(home), name, None):
                replacements[theirs] = _stand_in(f"{home}.{name}", ours.get(name), theirs)
        rebind(replacements)
        return
    members = {
        name: _stand_in(f"{home}.{name}", ours[name], None)
        if name in ours
        else lacking(f"{home}.{name}", why)
        for name, home in homes.items()
    }
    vars(module).update({name: members[name] for name in exported})
    vars(module).update(__version__=PACKAGES[package].version, __all__=exported)
    for inner, names in layout.items():
        is_package = any(other.startswith(f"{inner}.") for other in layout)
        add_module(f"{package}.{inner}", {name: members[name] for name in names}, is_package)

"""Fills a package with its stand-ins, whether the real one is there, missing or broken."""

import sys
from collections.abc import Iterable, Mapping
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from geodet._errors import ArgumentError, BackendError, UnsupportedError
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


def lacking(name: str, package: str, why: str) -> Function:
    def call(*_: Any, **__: Any) -> Any:
        raise MissingPackageError(f"geodet has no {name}, and the real {package} {why}")

    return named(name, call)


def add_module(name: str, members: Mapping[str, Any], is_package: bool = False) -> ModuleType:
    """A function of its parent that has the same name stays in front of it."""
    module = sys.modules[name] = ModuleType(name)
    module.__spec__ = ModuleSpec(name, None, is_package=is_package)
    vars(module).update(members, **({"__path__": []} if is_package else {}))
    parent, _, last = name.rpartition(".")
    vars(sys.modules[parent]).setdefault(last, module)
    return module


def stand_ins(
    module: ModuleType, ours: Mapping[str, Function], left: Iterable[str] = ()
) -> dict[str, Function]:
    """Counted functions for the names in `ours`, and for those that are `left` to the package."""
    package, why = module.__name__.rpartition(".")[2], absence(module)
    functions = {}
    for name in (*ours, *left):
        public, theirs = f"{package}.{name}", None if why else getattr(module, name, None)
        if name in ours:
            functions[name] = named(public, serving(public, ours[name], theirs, REFUSALS))
        elif theirs:
            functions[name] = named(public, leaving(public, theirs))
        elif why:
            functions[name] = lacking(public, package, why)
    return functions


def supply(
    module: ModuleType, members: Mapping[str, Any], layout: Mapping[str, Iterable[str]]
) -> None:
    """`layout` says which members each submodule holds. A real package has its own submodules."""
    if not absence(module):
        rebind({vars(module)[name]: members[name] for name in members if name in vars(module)})
        return
    version = PACKAGES[module.__name__].version
    vars(module).update(members, __version__=version, __all__=list(members))
    for name, held in layout.items():
        is_package = any(other.startswith(f"{name}.") for other in layout)
        add_module(f"{module.__name__}.{name}", {one: members[one] for one in held}, is_package)

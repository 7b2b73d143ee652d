"""Hands each package to its adapter as the program imports it."""

import importlib
import os
import sys
import threading
from collections.abc import Iterable, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from geodet._errors import ArgumentError
from geodet.compat._redirect.packages import PACKAGES
from geodet.compat._redirect.pointops_paths import is_on_the_way, is_point_transformers

_ABSENCE = "__geodet_absence__"
_HERE = os.path.dirname(__file__)


def absence(module: ModuleType) -> str | None:
    """Why a module is an empty one of ours, as the end of a sentence; None if it is real."""
    return vars(module).get(_ABSENCE)


def _adapter(package: str) -> ModuleType:
    return importlib.import_module(f"geodet.compat._adapters.{package}")


def _is_unrelated(package: str, spec: ModuleSpec | None) -> bool:
    if package == "pointops" and is_point_transformers(spec):
        return False
    marks = PACKAGES[package].marks
    folders = (spec and spec.submodule_search_locations) or ()
    paths = [os.path.join(folder, mark) for folder in folders for mark in marks]
    return bool(marks) and not any(map(os.path.exists, paths))


def _empty(module: ModuleType, why: str) -> None:
    name = module.__name__
    for inner in [inner for inner in sys.modules if inner.startswith(f"{name}.")]:
        del sys.modules[inner]
    keys = ("__name__", "__spec__", "__loader__", "__path__", "__file__")
    kept = {key: vars(module)[key] for key in keys if key in vars(module)}
    vars(module).clear()
    vars(module).update(kept, __doc__=None, __package__=name, **{_ABSENCE: why})


class _AdaptingLoader(Loader):
    def __init__(self, package: str, real: Loader | None) -> None:
        self._package, self._real = package, real

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)  # such as get_code, for `python -m`

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return self._real.create_module(spec) if self._real else None

    def exec_module(self, module: ModuleType) -> None:
        adapter = _adapter(self._package)
        if hasattr(adapter, "prepare"):
            adapter.prepare(module)
        if self._real is None:
            _empty(module, "is not installed")
        else:
            try:
                self._real.exec_module(module)
            # What a compiled extension raises when it is missing, or was built for another PyTorch.
            except (ImportError, OSError, RuntimeError, AttributeError) as error:
                if not PACKAGES[self._package].version or not hasattr(module, "__path__"):
                    raise
                _empty(module, f"does not load ({error})")
        adapter.adapt(module)


class _Finder(MetaPathFinder):
    def __init__(self) -> None:
        self.packages: dict[str, str] = {}
        """By the names of their modules."""
        self._asking = threading.local()

    def _ask_others(self, name: str, path: Any, target: Any) -> ModuleSpec | None:
        # Another hook that wraps loaders asks all finders in its turn.
        vars(self._asking)[name] = True
        try:
            finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            return next(filter(None, (one.find_spec(name, path, target) for one in finders)), None)
        finally:
            del vars(self._asking)[name]

    def package_of(self, name: str) -> str | None:
        if name.endswith(".pointops") and not name.startswith("geodet."):
            return self.packages.get("pointops")
        return self.packages.get(name)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package = self.package_of(name)
        leads_to_pointops = "pointops" in self.packages and is_on_the_way(name)
        if not (package or leads_to_pointops) or name in vars(self._asking):
            return None
        spec = self._ask_others(name, path, target)
        is_file = leads_to_pointops and name.endswith(".functions.pointops")
        if package and spec and spec.loader:
            if not _is_unrelated(package, spec):
                spec.loader = _AdaptingLoader(package, spec.loader)
        elif package and PACKAGES[package].version and (name == package or is_file):
            # A bare folder of that name is found with no loader. What it holds stays importable.
            folders = list(spec.submodule_search_locations or ()) if spec else []
            origin = os.path.join(os.path.dirname(_HERE), "_adapters", f"{package}.py")
            spec = ModuleSpec(name, _AdaptingLoader(package, None), origin=origin)
            spec.submodule_search_locations, spec.has_location = folders, True
        elif leads_to_pointops and not spec:
            spec = ModuleSpec(name, None, is_package=True)
        return spec

    def find_distributions(self, context: Any = None) -> Iterable[Any]:
        """Only for one that is asked for by name, so that pip's lists stay true."""
        name = str(getattr(context, "name", None)).lower().replace("-", "_")
        version = PACKAGES[name].version if self.packages.get(name) == name else None
        if not version:
            return ()
        from geodet.compat._redirect.versions import unless_installed

        return unless_installed(name, version, context)


FINDER = _Finder()


def enable(*packages: str) -> None:
    """Lets geodet do the work that it has for other packages, as `geodet run` does.

    It imports none of them. One that is already imported is changed at once.

    Args:
        packages: Any of "cuhpx", "healpy", "pointops", "segger", "symm_mem", "torch_cluster",
            "torch_geometric", "torch_harmonics" and "torch_scatter". With none, it takes them all.
    """
    for package in packages:
        if not isinstance(package, str) or package not in PACKAGES:
            raise ArgumentError(f"package is {package!r}, expected one of {', '.join(PACKAGES)}")
    if FINDER not in sys.meta_path:
        sys.meta_path.insert(0, FINDER)
    for package in packages or PACKAGES:
        names = PACKAGES[package].modules
        if names[0] in FINDER.packages:
            continue
        FINDER.packages |= dict.fromkeys(names, package)
        copies = [name for name in list(sys.modules) if FINDER.package_of(name) == package]
        for name in dict.fromkeys([*names, *copies]):
            module = sys.modules.get(name)
            if module and not _is_unrelated(package, getattr(module, "__spec__", None)):
                _adapter(package).adapt(module)

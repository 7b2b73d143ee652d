"""Puts `geodet.compat.segger` in the place of the parts of Segger that need RAPIDS, or one rank."""

import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from geodet.compat.segger import SetupError, SlideError, VersionError, imports, versions

# Segger imports torchvision, and never uses it.
_UNNEEDED = ("cudf", "cugraph", "cuml", "cupy", "cupyx", "cuspatial", "rmm", "torchvision")
_NEEDED = ("torch", "lightning", "torch_geometric", "sknetwork")

# For each of Segger's modules, the module here and the function that changes it.
_CHANGES = {
    "segger": ("program", "memory"),
    "segger.cli.main": ("program", "seeds"),
    "segger.data.data_module": ("data", "data_module"),
    "segger.data.tiling": ("geometry", "tiling"),
    "segger.data.utils.anndata": ("features", "anndata"),
    "segger.data.utils.heterodata": ("features", "heterodata"),
    "segger.data.utils.neighbors": ("geometry", "neighbors"),
    "segger.data.writer": ("writing", "writer"),
    "segger.debug.prediction": ("program", "checkpoints"),
    "segger.debug.segmentation": ("writing", "segmentation_only"),
    "segger.geometry.conversion": ("geometry", "conversion"),
    "segger.geometry.query": ("geometry", "query"),
    "segger.io.utils": ("geometry", "outlines"),
    "segger.models.ist_encoder": ("network", "encoder"),
    "segger.models.lightning_model": ("network", "lightning_model"),
}

_PREPARED: set[str] = set()


def _part(name: str) -> Any:
    return importlib.import_module(f"{__name__}.{name}")


def _spare_tracebacks() -> None:
    earlier = sys.excepthook

    def report(kind: type[BaseException], error: BaseException, trace: Any) -> None:
        if isinstance(error, SetupError | SlideError | VersionError):
            print(f"segger: {error}", file=sys.stderr)
        else:
            earlier(kind, error, trace)

    sys.excepthook = report


def prepare(module: ModuleType) -> None:
    name = module.__name__
    if name == "segger":
        _spare_tracebacks()
        versions.identify(Path(module.__path__[0]))
        if missing := [package for package in _NEEDED if not importlib.util.find_spec(package)]:
            raise SetupError(f"{', '.join(missing)} not found; run: pip install 'geodet[segger]'")
    answers = {package: imports.absent(package) for package in _UNNEEDED}
    if name in ("segger.cli.segment", "segger.debug.prediction"):
        answers["lightning.pytorch"] = SimpleNamespace(Trainer=_part("program").trainer)
    elif name == "segger.data.utils.anndata":
        answers |= _part("features").libraries()
    elif name == "segger.geometry.conversion":
        answers["cupy"] = imports.absent("cupy", asnumpy=importlib.import_module("numpy").asarray)
    imports.answer(module, answers)
    _PREPARED.add(name)


def adapt(module: ModuleType) -> None:
    if module.__name__ not in _PREPARED:
        raise SetupError("Segger is already imported; call geodet.compat.enable() before that")
    if module.__name__ in _CHANGES:
        part, function = _CHANGES[module.__name__]
        getattr(_part(part), function)(module)

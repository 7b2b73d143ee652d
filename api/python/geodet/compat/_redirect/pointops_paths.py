"""Recognises the copies of pointops that repositories keep, under whatever folders."""

import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import FrameType

_USUAL_PATHS = ("lib.pointops.functions", "libs.pointops.functions")


def is_point_transformers(spec: ModuleSpec | None) -> bool:
    """Theirs is one file over an extension, where Pointcept's is a package."""
    if not (spec and spec.origin and spec.origin.endswith("pointops.py")):
        return False
    file = Path(spec.origin)
    return file.is_file() and b"pointops_cuda" in file.read_bytes()


def is_on_the_way(name: str) -> bool:
    """Whether a running import asks for one of the usual paths, through this module.

    Without that test, every program could import a `lib` that it does not have.
    """
    if not any(f"{path}.pointops.".startswith(f"{name}.") for path in _USUAL_PATHS):
        return False
    frame: FrameType | None = sys._getframe()
    while frame:
        importing = frame.f_code.co_name == "_find_and_load"
        if importing and str(frame.f_locals.get("name")).startswith(_USUAL_PATHS):
            return True
        frame = frame.f_back
    return False

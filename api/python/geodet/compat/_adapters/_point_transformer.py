"""Point Transformer's pointops, which is one file that each repository copies and may change."""

import ast
import hashlib
import importlib
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from torch import Tensor

from geodet.compat import point_transformer
from geodet.compat._adapters._widening import with_wide_features
from geodet.compat._redirect.replacing import Function, leaving, rebind, serving
from geodet.compat._redirect.supplying import REFUSALS, lacking, named

EXTENSION = "pointops_cuda"
ORIGINALS = {
    "aggregation": "80982cd05880",
    "furthestsampling": "ee3b7aa5838a",
    "grouping": "da39d7ac96e8",
    "interpolation": "75c4d2a4878f",
    "interpolation2": "f78a6ba44cd4",
    "knnquery": "8ed150959f96",
    "queryandgroup": "22d990b7f807",
    "subtraction": "82aa20f6e864",
}
"""The digest of each function's definition in POSTECH-CVLab/point-transformer."""
_CLASSES = {"furthestsampling": "FurthestSampling", "knnquery": "KNNQuery"} | {
    name: name.rstrip("2").title()
    for name in ("grouping", "subtraction", "aggregation", "interpolation2")
}
"""The autograd classes whose `apply` those functions are."""


def _knnquery_cuda(m: int, nsample: int, *arrays: Tensor) -> None:
    xyz, new_xyz, offset, new_offset, idx, dist2 = arrays
    index, distance = point_transformer.knnquery(nsample, xyz, new_xyz, offset, new_offset)
    idx.copy_(index)
    dist2.copy_(distance.square())


def _furthestsampling_cuda(b: int, n: int, *arrays: Tensor) -> None:
    xyz, offset, new_offset, _, idx = arrays
    idx.copy_(point_transformer.furthestsampling(xyz, offset, new_offset))


class _NoExtension(ModuleType):
    """It has the two kernels that the model needs, for copies that have changed their callers."""

    def __init__(self, why: str) -> None:
        super().__init__(EXTENSION)
        self._why = why
        self.knnquery_cuda = serving(f"{EXTENSION}.knnquery_cuda", _knnquery_cuda)
        name = f"{EXTENSION}.furthestsampling_cuda"
        self.furthestsampling_cuda = serving(name, _furthestsampling_cuda)

    def __getattr__(self, name: str) -> Function:
        if not name.endswith("_cuda"):
            raise AttributeError(name)
        return lacking(f"{EXTENSION}.{name}", self._why)


def digest(definition: ast.AST) -> str:
    """Of what it does: not of its layout, comments, strings or assertions."""
    words = []
    for node in ast.iter_child_nodes(definition):
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not is_text and not isinstance(node, ast.Assert):
            words.append(digest(node))
    fields = [vars(definition).get(field) for field in ("id", "attr", "arg", "name", "value")]
    words += [repr(field) for field in fields if isinstance(field, str | int | float)]
    return hashlib.sha256(" ".join([type(definition).__name__, *words]).encode()).hexdigest()[:12]


def _statements(module: ModuleType) -> list[ast.stmt]:
    return ast.parse(Path(str(module.__file__)).read_bytes()).body


def prepare(module: ModuleType) -> None:
    """A copy that imports the extension inside a `try` has its own remedy, such as building it."""
    imports = [one for one in _statements(module) if isinstance(one, ast.Import)]
    if any(alias.name == EXTENSION for one in imports for alias in one.names):
        try:
            importlib.import_module(EXTENSION)
        except (ImportError, OSError) as error:
            missing = isinstance(error, ModuleNotFoundError)
            why = "is not installed" if missing else f"does not load ({error})"
            sys.modules[EXTENSION] = _NoExtension(why)


def _stand_in(home: str, name: str, theirs: Function | None) -> Function:
    ours = getattr(point_transformer, name)
    ours = with_wide_features(ours) if name == "interpolation" else ours
    return named(f"{home}.{name}", serving(f"pointops.{name}", ours, theirs, REFUSALS))


def stand_ins(home: str) -> dict[str, Any]:
    """For a module `home` that has no file."""
    return {name: _stand_in(home, name, None) for name in point_transformer.__all__}


def adapt(module: ModuleType) -> None:
    """A function that the repository has changed stays, and calls geodet for the unchanged ones."""
    home, has_kernels = module.__name__, not isinstance(sys.modules.get(EXTENSION), _NoExtension)
    if not has_kernels:
        del sys.modules[EXTENSION]
    definitions = {getattr(one, "name", None): one for one in _statements(module)}
    unchanged = {
        name
        for name, original in ORIGINALS.items()
        if (found := definitions.get(_CLASSES.get(name, name))) and digest(found) == original
    }
    if "knnquery" not in unchanged:  # which these call
        unchanged -= {"queryandgroup", "interpolation", "interpolation2"}
    replacements = {}
    for name in point_transformer.__all__:
        theirs = vars(module).get(name)
        if theirs is None:
            if not has_kernels:
                setattr(module, name, _stand_in(home, name, None))
        elif name in unchanged:
            replacements[theirs] = _stand_in(home, name, theirs if has_kernels else None)
        else:
            replacements[theirs] = named(f"{home}.{name}", leaving(f"pointops.{name}", theirs))
    rebind(replacements)

"""Both packages called pointops. This file has Pointcept's, and hands on Point Transformer's."""

import importlib.util
from collections.abc import Callable
from types import ModuleType
from typing import Any

from torch import Tensor

from geodet.compat import pointops
from geodet.compat._adapters import _point_transformer
from geodet.compat._adapters._widening import with_wide_features
from geodet.compat._redirect.finder import absence
from geodet.compat._redirect.replacing import rebind
from geodet.compat._redirect.supplying import add_module, declining, supply

_WITH_GRADIENTS = (
    *("aggregation", "grouping", "interpolation", "subtraction"),
    *("attention_fusion_step", "attention_relation_step"),
)
_LAYOUT = {
    "aggregation": ["aggregation"],
    "attention": ["attention_fusion_step", "attention_relation_step"],
    "grouping": ["grouping", "grouping2"],
    "interpolation": ["interpolation", "interpolation2"],
    "query": ["knn_query", "ball_query", "random_ball_query"],
    "sampling": ["farthest_point_sampling"],
    "subtraction": ["subtraction"],
    "utils": [name for name in pointops.__all__ if name.endswith(("_group", "batch", "offset"))],
}
_KERNELS = [
    *(f"{name}_cuda" for name in (*_LAYOUT["query"], *_LAYOUT["sampling"])),
    *(f"{name}_{way}_cuda" for name in _WITH_GRADIENTS for way in ("forward", "backward")),
]
_WIDENED = ("grouping", "interpolation", "knn_query_and_group", "ball_query_and_group")
_OWN_CHOICES = ("ball_query", "random_ball_query", "ball_query_and_group")
"""The real ones choose other points from a full ball."""


def _is_on_gpu(*arguments: Any, **keywords: Any) -> bool:
    return any(isinstance(one, Tensor) and one.is_cuda for one in (*arguments, *keywords.values()))


def _adapt_installed(module: ModuleType) -> None:
    ours: dict[str, Callable[..., Any]] = {
        name: getattr(pointops, name) for name in pointops.__all__
    }
    ours |= {name: with_wide_features(ours[name]) for name in _WIDENED}
    if not absence(module):
        ours |= {name: declining(ours[name], _is_on_gpu) for name in _OWN_CHOICES}
        supply(module, ours, {})
        return
    # A checkout has the modules one folder further down, beside Point Transformer's file.
    below = {f"functions.{inner}": names for inner, names in _LAYOUT.items()}
    supply(module, ours, {**_LAYOUT, "_C": _KERNELS, "functions": list(ours), **below})
    # An import then finds the repository's own file first, if it has one.
    module.functions.__path__ = [f"{folder}/functions" for folder in module.__path__]
    if not importlib.util.find_spec(name := "pointops.functions.pointops"):
        add_module(name, _point_transformer.stand_ins(name))


def prepare(module: ModuleType) -> None:
    if not hasattr(module, "__path__"):
        _point_transformer.prepare(module)


def adapt(module: ModuleType) -> None:
    if not hasattr(module, "__path__"):
        _point_transformer.adapt(module)
    elif module.__name__ == "pointops":
        _adapt_installed(module)
    elif module.__name__.endswith(".functions.pointops"):
        vars(module).update(_point_transformer.stand_ins(module.__name__))
    else:  # Pointcept's checkout, such as libs.pointops, which runs on the installed extension
        installed = importlib.import_module("pointops")
        shared = {name: getattr(installed, name) for name in pointops.__all__}
        rebind({vars(module)[name]: shared[name] for name in shared if name in vars(module)})
        vars(module).update(shared)

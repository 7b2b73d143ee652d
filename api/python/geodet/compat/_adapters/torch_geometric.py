"""PyTorch Geometric: its point functions reach geodet, and all else keeps its usual path."""

import functools
import importlib
import sys
import warnings
from types import ModuleType
from typing import Any

import torch

from geodet.compat._adapters._cluster_differences import DIFFERENCES, unless_tied
from geodet.compat._redirect.finder import absence, enable
from geodet.compat._redirect.replacing import serving
from geodet.compat._redirect.supplying import REFUSALS, declining
from geodet.compat._redirect.tally import count_left
from geodet.compat.torch_cluster import _pyg_lib
from geodet.compat.torch_cluster._operators import any_edges, any_rows, define, each_row

_LIBRARY: Any = torch.library.Library("geodet_pyg", "DEF")  # type: ignore[no-untyped-call]
_SHAPES = {
    "knn": any_edges,
    "radius": any_edges,
    "fps": any_rows,
    "nearest": each_row,
    "grid_cluster": each_row,
}
_CLUSTER_IMPORTS = {
    "nn.conv.edge_conv": "knn",
    "nn.conv.gravnet_conv": "knn",
    "nn.conv.x_conv": "knn_graph",
    "nn.pool.voxel_grid": "grid_cluster",
}
"""What modules up to version 2.7 take from torch_cluster, if they believe that it is there."""


def _unscripted(thing: Any) -> Any:
    return thing


def prepare(module: ModuleType) -> None:
    # Version 2.8 warns that torch_cluster is not needed if it can be found, as it now always can.
    warnings.filterwarnings("ignore", "'torch-cluster' is no longer necessary", DeprecationWarning)
    # It scripts two classes as it is imported, which the latest PyTorch cannot.
    vars(torch.jit).setdefault("script", _unscripted)


def _forget_supplied(typing: ModuleType) -> None:
    """With torch_scatter it breaks ties in another way, and with torch_cluster it expects walks."""
    for package in ("torch_scatter", "torch_cluster"):
        found = getattr(typing, package, None)
        if isinstance(found, ModuleType) and absence(found):
            setattr(typing, f"WITH_{package.upper()}", False)


@functools.cache
def _serve_operators() -> None:
    """Ours take the names of pyg-lib's in Python alone, so that those can still be called."""
    for name, shape in _SHAPES.items():
        ours, theirs = getattr(_pyg_lib, name), getattr(torch.ops.pyg, name, None)
        guarded = unless_tied(ours) if theirs and name == "knn" else ours
        if theirs and name in DIFFERENCES:
            guarded = declining(guarded, DIFFERENCES[name])
        kernel = serving(f"torch_geometric.{name}", guarded, theirs, REFUSALS)
        define(_LIBRARY, functools.update_wrapper(kernel, ours), shape)
        setattr(torch.ops.pyg, name, getattr(torch.ops.geodet_pyg, name))


def _serve_torch_cluster(typing: ModuleType) -> None:
    enable("torch_cluster")
    cluster = importlib.import_module("torch_cluster")
    if not absence(cluster):
        return
    vars(typing).update(torch_cluster=cluster, WITH_TORCH_CLUSTER_BATCH_SIZE=True)
    vars(importlib.import_module("torch_geometric.nn.pool"))["torch_cluster"] = cluster
    for inner, name in _CLUSTER_IMPORTS.items():
        setattr(importlib.import_module(f"torch_geometric.{inner}"), name, getattr(cluster, name))


def adapt(module: ModuleType) -> None:
    typing = sys.modules.get("torch_geometric.typing")
    if module is typing:
        _forget_supplied(module)
        return
    if vars(torch.jit).get("script") is _unscripted:
        del vars(torch.jit)["script"]
    version = tuple(int(part) for part in getattr(module, "__version__", "0.0").split(".")[:2])
    if typing and hasattr(typing, "WITH_KNN"):
        _serve_operators()
        vars(typing).update({f"WITH_{name.upper()}": True for name in _SHAPES})
    elif typing and version < (2, 8):
        _serve_torch_cluster(typing)
    else:
        count_left("torch_geometric")

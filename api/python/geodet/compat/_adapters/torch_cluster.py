"""torch_cluster: geodet has its functions of points, and none of those of graphs."""

import functools
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from geodet.compat import torch_cluster
from geodet.compat._adapters._cluster_differences import DIFFERENCES, unless_tied
from geodet.compat._adapters._test_settings import WIDE_FLOATS, add_testing
from geodet.compat._redirect.finder import absence
from geodet.compat._redirect.supplying import add_module, declining, supply

_LAYOUT = {
    "fps": ["fps"],
    "graclus": ["graclus_cluster"],
    "grid": ["grid_cluster"],
    "knn": ["knn", "knn_graph"],
    "nearest": ["nearest"],
    "radius": ["radius", "radius_graph"],
    "rw": ["random_walk"],
    "sampler": ["neighbor_sampler"],
}
_OF_GRAPHS = ("graclus_cluster", "random_walk", "neighbor_sampler")


def _released_radius_graph(
    x: Tensor,
    r: float,
    batch: Tensor | None = None,
    loop: bool = False,
    max_num_neighbors: int = 32,
    flow: str = "source_to_target",
    num_workers: int = 1,
    batch_size: int | None = None,
) -> Tensor:
    """Up to 1.6.3, it asks for one more neighbour, and drops the row itself if that is found."""
    most = max_num_neighbors + (not loop)
    edges = torch_cluster.radius_graph(x, r, batch, True, most, flow, num_workers, batch_size)
    return edges if loop else edges[:, edges[0] != edges[1]]


_untied_knn = unless_tied(torch_cluster.knn)


@functools.wraps(torch_cluster.knn_graph)
def _untied_knn_graph(
    x: Tensor,
    k: int,
    batch: Tensor | None = None,
    loop: bool = False,
    flow: str = "source_to_target",
    cosine: bool = False,
    num_workers: int = 1,
    batch_size: int | None = None,
) -> Tensor:
    if not x.is_cpu or flow not in ("source_to_target", "target_to_source"):
        return torch_cluster.knn_graph(x, k, batch, loop, flow, cosine, num_workers, batch_size)
    edges = _untied_knn(x, x, k + (not loop), batch, batch, cosine, num_workers, batch_size)
    edges = edges if loop else edges[:, edges[0] != edges[1]]
    return edges.flip(0) if flow == "source_to_target" else edges


vars(_untied_knn_graph)["__prepare_scriptable__"] = lambda: torch_cluster.knn_graph


def _beside(real: ModuleType, ours: dict[str, Any]) -> dict[str, Any]:
    ours = ours | {"knn": _untied_knn, "knn_graph": _untied_knn_graph}
    if "ignore_same_index" not in (real.radius.__doc__ or ""):
        ours = ours | {"radius_graph": _released_radius_graph}
    guarded = {name: declining(ours[name], differs) for name, differs in DIFFERENCES.items()}
    for name in ("radius", "radius_graph"):  # scripted code cannot change its mind
        theirs = getattr(real, name)
        vars(guarded[name])["__prepare_scriptable__"] = lambda theirs=theirs: theirs
    return ours | guarded


def adapt(module: ModuleType) -> None:
    ours = {name: getattr(torch_cluster, name) for name in torch_cluster.__all__}
    supply(module, ours if absence(module) else _beside(module, ours), _LAYOUT, _OF_GRAPHS)
    if absence(module):
        add_module("torch_cluster.typing", {"WITH_PTR_LIST": True})
        # PyTorch Geometric 2.3 looks this up as it is imported, if it finds the package.
        vars(torch.ops.torch_cluster).setdefault("random_walk", module.random_walk)
        halves = [torch.float16, *WIDE_FLOATS]
        add_testing("torch_cluster", grad_dtypes=halves, floating_dtypes=[*halves, torch.bfloat16])

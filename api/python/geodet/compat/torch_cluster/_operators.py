"""The stand-in's work as operators, which scripted and compiled code can call."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from geodet._frameworks.entry import eager_entry
from geodet.compat.torch_cluster import _neighbours, _thinning

_LIBRARY: Any = torch.library.Library("geodet_cluster", "DEF")  # type: ignore[no-untyped-call]


def _define(function: Callable[..., Tensor], shape: Callable[[Tensor], tuple[Any, ...]]) -> None:
    """`shape` gives that of the result, from the first argument."""
    name = function.__name__

    def fake(first: Tensor, *_: Any) -> Tensor:
        return first.new_empty(shape(first), dtype=torch.int64)

    tags = [torch.Tag.pt2_compliant_tag]
    if hasattr(torch.Tag, "cudagraph_unsafe"):  # they all wait for the GPU
        tags.append(torch.Tag.cudagraph_unsafe)
    _LIBRARY.define(name + torch.library.infer_schema(function, mutates_args=()), tags=tuple(tags))
    # Where the operator ends a graph, Dynamo would otherwise trace its insides.
    _LIBRARY.impl(name, eager_entry(function), "CompositeExplicitAutograd")
    torch.library.register_fake(f"geodet_cluster::{name}", fake, lib=_LIBRARY)


def _unknown() -> Any:
    return torch.library.get_ctx().new_dynamic_size()


for _search in (
    _neighbours.knn,
    _neighbours.knn_graph,
    _neighbours.radius,
    _neighbours.radius_graph,
):
    _define(_search, lambda _: (2, _unknown()))
_define(_neighbours.nearest, lambda x: x.shape[:1])
_define(_thinning.fps, lambda _: (_unknown(),))
_define(_thinning.grid, lambda pos: pos.shape[:1])

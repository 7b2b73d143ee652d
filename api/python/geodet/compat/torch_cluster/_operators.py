"""The stand-in's work as operators, which scripted and compiled code can call."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from geodet._frameworks.entry import eager_entry
from geodet.compat.torch_cluster import _neighbours, _thinning

_LIBRARY: Any = torch.library.Library("geodet_cluster", "DEF")  # type: ignore[no-untyped-call]
Shape = Callable[[Tensor], tuple[Any, ...]]
"""That of a result, from the first argument."""


def define(library: Any, function: Callable[..., Tensor], shape: Shape) -> None:
    name = function.__name__

    def fake(first: Tensor, *_: Any, **__: Any) -> Tensor:
        return first.new_empty(shape(first), dtype=torch.int64)

    tags = [torch.Tag.pt2_compliant_tag]
    if hasattr(torch.Tag, "cudagraph_unsafe"):  # they all wait for the GPU
        tags.append(torch.Tag.cudagraph_unsafe)
    library.define(name + torch.library.infer_schema(function, mutates_args=()), tags=tuple(tags))
    # Where the operator ends a graph, Dynamo would otherwise trace its insides.
    library.impl(name, eager_entry(function), "CompositeExplicitAutograd")
    torch.library.register_fake(f"{library.ns}::{name}", fake, lib=library)


def any_edges(_: Tensor) -> tuple[Any, ...]:
    return 2, torch.library.get_ctx().new_dynamic_size()


def any_rows(_: Tensor) -> tuple[Any, ...]:
    return (torch.library.get_ctx().new_dynamic_size(),)


def each_row(points: Tensor) -> tuple[Any, ...]:
    return points.shape[:1]


for _search in (
    _neighbours.knn,
    _neighbours.knn_graph,
    _neighbours.radius,
    _neighbours.radius_graph,
):
    define(_LIBRARY, _search, any_edges)
define(_LIBRARY, _neighbours.nearest, each_row)
define(_LIBRARY, _thinning.fps, any_rows)
define(_LIBRARY, _thinning.grid, each_row)

"""The calls for which torch_cluster and pyg-lib give a result that geodet cannot repeat."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from geodet._errors import UnsupportedError


def has_narrow_distances(x: Tensor, *_: Any, **__: Any) -> bool:
    """They compute those of 16-bit points in 16 bits."""
    return x.is_floating_point() and x.element_size() == 2


def has_tree_order(x: Tensor, *_: Any, **__: Any) -> bool:
    """On a CPU, a k-d tree decides the order of a ball's points, and which of them are kept."""
    return x.is_cpu or has_narrow_distances(x)


def has_own_start(
    src: Tensor, batch: Any = None, ratio: Any = None, random_start: bool = True, *_: Any, **__: Any
) -> bool:
    """On a CPU, a random start comes from C's generator, and leaves PyTorch's as it was."""
    return (src.is_cpu and random_start) or has_narrow_distances(src)


def unless_tied(knn: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """On a CPU, a k-d tree decides which of two equally distant points is the k-th neighbour."""
    signature = inspect.signature(knn)

    @functools.wraps(knn)
    def call(x: Tensor, y: Tensor, *arguments: Any, **keywords: Any) -> Tensor:
        if torch.compiler.is_compiling() or not (x.is_cpu and x.numel() and y.numel()):
            return knn(x, y, *arguments, **keywords)
        given = signature.bind(x, y, *arguments, **keywords)
        given.apply_defaults()
        k = given.arguments["k"]
        if k < 1 or given.arguments["cosine"]:
            return knn(*given.args)
        given.arguments["k"] = k + 1
        edges = knn(*given.args)
        counts = edges[0].bincount()
        spare = counts.cumsum(0)[counts > k] - 1
        rows, queries = (points.detach().reshape(len(points), -1) for points in (x, y))
        inner, outer = (
            (rows[edges[1, at]].double() - queries[edges[0, at]].double()).square().sum(1)
            for at in (spare - 1, spare)
        )
        rounding = torch.finfo(x.dtype).eps if x.is_floating_point() else 0
        if (outer - inner <= rounding * outer).any():
            raise UnsupportedError("the k-th neighbour ties with the next")
        return edges[:, torch.ones_like(edges[0], dtype=torch.bool).index_fill_(0, spare, False)]

    vars(call)["__prepare_scriptable__"] = lambda: knn
    return call


DIFFERENCES: dict[str, Callable[..., bool]] = {
    "knn": has_narrow_distances,
    "knn_graph": has_narrow_distances,
    "nearest": has_narrow_distances,
    "radius": has_tree_order,
    "radius_graph": has_tree_order,
    "fps": has_own_start,
}

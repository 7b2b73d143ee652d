"""The calls for which torch_cluster and pyg-lib give a result that geodet cannot repeat."""

from collections.abc import Callable
from typing import Any

from torch import Tensor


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


DIFFERENCES: dict[str, Callable[..., bool]] = {
    "knn": has_narrow_distances,
    "knn_graph": has_narrow_distances,
    "nearest": has_narrow_distances,
    "radius": has_tree_order,
    "radius_graph": has_tree_order,
    "fps": has_own_start,
}

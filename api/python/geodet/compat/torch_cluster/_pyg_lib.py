"""The same work under the signatures of pyg-lib's operators, which take pointers to the clouds."""

from typing import Any

import torch
from torch import Tensor

from geodet._errors import ArgumentError
from geodet._frameworks.torch import expect_tensor_beside
from geodet.compat.torch_cluster import _neighbours, _thinning
from geodet.compat.torch_cluster._batches import as_rows


def _offsets(ptr: Tensor | None, points: Tensor) -> Tensor:
    if ptr is None:
        return torch.tensor([0, len(points)], device="cpu")
    return _thinning.checked_pointers(ptr, len(points))


def _clouds(x: Tensor, y: Tensor, ptr_x: Tensor | None, ptr_y: Tensor | None) -> dict[str, Any]:
    expect_tensor_beside("y", y, x)
    rows, queries = _neighbours.comparable(x, y)
    own = _offsets(ptr_x, x)
    other = own if ptr_y is ptr_x and y is x else _offsets(ptr_y, y)
    if y is x and torch.equal(own, other):  # which saves a sort
        return {"points": rows, "offsets": own}
    clouds = max(len(own), len(other)) - 1
    if clouds > 1 and (ptr_x is None or ptr_y is None):
        raise ArgumentError(f"there are {clouds} clouds, so batch_x and batch_y are both needed")
    # Pointers made from a batch end with its last cloud that has rows.
    own, other = (torch.cat([one, one[-1:].expand(clouds + 1 - len(one))]) for one in (own, other))
    return {"points": rows, "offsets": own, "queries": queries, "query_offsets": other}


def knn(
    x: Tensor,
    y: Tensor,
    ptr_x: Tensor | None = None,
    ptr_y: Tensor | None = None,
    k: int = 1,
    cosine: bool = False,
    num_workers: int = 1,
) -> Tensor:
    if x.numel() == 0 or y.numel() == 0:
        return _neighbours.no_edges(x)
    return _neighbours.knn_edges(_clouds(x, y, ptr_x, ptr_y), k, cosine)


def radius(
    x: Tensor,
    y: Tensor,
    ptr_x: Tensor | None = None,
    ptr_y: Tensor | None = None,
    r: float = 1.0,
    max_num_neighbors: int = 32,
    num_workers: int = 1,
    ignore_same_index: bool = False,
) -> Tensor:
    _neighbours.check_ball(r, max_num_neighbors)
    if x.numel() == 0 or y.numel() == 0:
        return _neighbours.no_edges(x)
    clouds = _clouds(x, y, ptr_x, ptr_y)
    return _neighbours.ball_edges(clouds, r, max_num_neighbors, ignore_same_index)


def fps(src: Tensor, ptr: Tensor, ratio: float = 0.5, random_start: bool = True) -> Tensor:
    share = torch.tensor(ratio, dtype=torch.float32, device="cpu")
    return _thinning.fps(src, None, None, ptr, share, random_start)


def nearest(
    x: Tensor, y: Tensor, ptr_x: Tensor | None = None, ptr_y: Tensor | None = None
) -> Tensor:
    return _neighbours.nearest_rows(_clouds(as_rows("x", x), as_rows("y", y), ptr_x, ptr_y))


def grid_cluster(
    pos: Tensor, size: Tensor, start: Tensor | None = None, end: Tensor | None = None
) -> Tensor:
    return _thinning.grid(pos, size, start, end)

"""The searches, from the queries y to the points x."""

import functools
import math
from typing import Any

import torch
from torch import Tensor

from geodet import points
from geodet._checks import whole_number
from geodet._errors import ArgumentError
from geodet._frameworks.torch import DTYPES, TORCH, expect_tensor_beside
from geodet._ops.dtypes import coordinate_dtype
from geodet.compat.torch_cluster._batches import as_rows, count_clouds, offsets_of


def _searched(name: str, points: Tensor) -> Tensor:
    """A dense batch would otherwise pass for a few points of many coordinates."""
    if points.ndim > 2:
        raise ArgumentError(
            f"{name} has shape {tuple(points.shape)}, expected [rows, dimensions]; put the clouds "
            "end to end and give their batch, or use geodet.points, which takes dense batches"
        )
    return as_rows(name, points)


def _precision(name: str, points: Tensor) -> torch.dtype:
    return DTYPES[coordinate_dtype(name, TORCH.dtype(points))]


def comparable(x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    rows, queries = _searched("x", x), _searched("y", y)
    if queries.shape[1] != rows.shape[1]:
        raise ArgumentError(f"x has {rows.shape[1]} coordinates, but y has {queries.shape[1]}")
    if x.dtype != y.dtype and _precision("x", x) != _precision("y", y):
        raise ArgumentError(f"x has dtype {x.dtype}, but y has {y.dtype}")
    return rows, queries


def _one_set(name: str, x: Tensor, batch: Tensor | None, batch_size: int | None) -> dict[str, Any]:
    """As the arguments of a search with no queries. `name` is that of `batch`."""
    rows, clouds = _searched("x", x), count_clouds(name, batch, x, batch_size)
    return {"points": rows, "offsets": offsets_of(batch, x, clouds)}


def _clouds(
    x: Tensor, y: Tensor, batch_x: Tensor | None, batch_y: Tensor | None, batch_size: int | None
) -> dict[str, Any]:
    """As a search's arguments. It has no queries if they are the points, which saves a sort."""
    expect_tensor_beside("y", y, x)
    if y is x and batch_y is batch_x:
        return _one_set("batch_x", x, batch_x, batch_size)
    rows, queries = comparable(x, y)
    clouds = count_clouds("batch_x", batch_x, x, batch_size)
    clouds = max(clouds, count_clouds("batch_y", batch_y, y, batch_size))
    if clouds > 1 and (batch_x is None or batch_y is None):
        raise ArgumentError(f"there are {clouds} clouds, so batch_x and batch_y are both needed")
    return {
        "points": rows,
        "offsets": offsets_of(batch_x, x, clouds),
        "queries": queries,
        "query_offsets": offsets_of(batch_y, y, clouds),
    }


def no_edges(x: Tensor) -> Tensor:
    return x.new_empty((2, 0), dtype=torch.int64)


def _sources_first(flow: str) -> bool:
    if flow not in ("source_to_target", "target_to_source"):
        raise ArgumentError(f'flow is "{flow}", expected "source_to_target" or "target_to_source"')
    return flow == "source_to_target"


def knn_edges(clouds: dict[str, Any], k: int, cosine: bool) -> Tensor:
    k = min(k, int(clouds["offsets"].diff().max()))
    edges: Tensor = points.graph(k=k, metric="cosine" if cosine else "euclidean", **clouds)
    return edges


def knn(
    x: Tensor,
    y: Tensor,
    batch_x: Tensor | None,
    batch_y: Tensor | None,
    batch_size: int | None,
    k: int,
    cosine: bool,
) -> Tensor:
    if x.numel() == 0 or y.numel() == 0:
        return no_edges(x)
    return knn_edges(_clouds(x, y, batch_x, batch_y, batch_size), k, cosine)


def knn_graph(
    x: Tensor,
    batch: Tensor | None,
    batch_size: int | None,
    k: int,
    loop: bool,
    flow: str,
    cosine: bool,
) -> Tensor:
    swaps = _sources_first(flow)
    if x.numel() == 0:
        return no_edges(x)
    k = k if loop else whole_number("k", k) + 1
    edges = knn_edges(_one_set("batch", x, batch, batch_size), k, cosine)
    if not loop:
        edges = edges[:, edges[0] != edges[1]]
    return edges.flip(0) if swaps else edges


def _outside(clouds: dict[str, Any], edges: Tensor, square: Tensor) -> Tensor:
    """Whether the squared distance of each edge, added up in geodet's order, is that or more."""
    rows, queries = clouds["points"], clouds.get("queries", clouds["points"])
    differences = rows[edges[1]].to(square.dtype) - queries[edges[0]].to(square.dtype)
    squares: Tensor = functools.reduce(torch.add, (differences * differences).unbind(1))
    return squares >= square.item()


def check_ball(r: float, most: int) -> None:
    whole_number("max_num_neighbors", most)
    if math.isnan(r):
        raise ArgumentError("r is nan, expected a number")


def ball_edges(clouds: dict[str, Any], r: float, most: int, ignore_same_index: bool) -> Tensor:
    """That package compares squares, and two of those can have one rounded root. So the search
    reaches just past the root of r * r, and pairs at that very distance are judged here."""
    square = torch.tensor(r * r, dtype=_precision("x", clouds["points"]), device="cpu")
    root = square.sqrt()
    reach = root.nextafter(torch.full_like(root, math.inf)).item()
    drops_own = ignore_same_index and "queries" in clouds
    clouds["include_self"] = drops_own or not ignore_same_index
    limit = most + drops_own
    while True:
        row_offsets, index, distance = points.within(radius=reach, limit=limit, **clouds)
        counts = row_offsets.diff()
        edges = torch.stack([torch.repeat_interleave(counts, output_size=len(index)), index])
        on_edge = (distance == root.item()).nonzero()[:, 0]
        if len(on_edge) == 0 and limit == most:
            return edges
        kept = edges[0] != edges[1] if drops_own else torch.ones_like(index, dtype=torch.bool)
        kept[on_edge] &= ~_outside(clouds, edges[:, on_edge], square)
        earlier = torch.nn.functional.pad(kept.cumsum(0), (1, 0))
        starts = earlier[row_offsets]
        if not ((counts == limit) & (starts.diff() < most)).any():
            return edges[:, kept & (earlier[:-1] - starts[edges[0]] < most)]
        limit *= 4


def radius(
    x: Tensor,
    y: Tensor,
    batch_x: Tensor | None,
    batch_y: Tensor | None,
    batch_size: int | None,
    r: float,
    max_num_neighbors: int,
    ignore_same_index: bool,
) -> Tensor:
    check_ball(r, max_num_neighbors)
    if x.numel() == 0 or y.numel() == 0:
        return no_edges(x)
    clouds = _clouds(x, y, batch_x, batch_y, batch_size)
    return ball_edges(clouds, r, max_num_neighbors, ignore_same_index)


def radius_graph(
    x: Tensor,
    batch: Tensor | None,
    batch_size: int | None,
    r: float,
    max_num_neighbors: int,
    loop: bool,
    flow: str,
) -> Tensor:
    swaps = _sources_first(flow)
    check_ball(r, max_num_neighbors)
    if x.numel() == 0:
        return no_edges(x)
    edges = ball_edges(_one_set("batch", x, batch, batch_size), r, max_num_neighbors, not loop)
    return edges.flip(0) if swaps else edges


def nearest(x: Tensor, y: Tensor, batch_x: Tensor | None, batch_y: Tensor | None) -> Tensor:
    """Here x has the queries."""
    clouds = _clouds(x, y, batch_x, batch_y, None)
    sizes, other_sizes = (
        clouds["offsets"].diff(),
        clouds.get("query_offsets", clouds["offsets"]).diff(),
    )
    for cloud in ((sizes > 0) != (other_sizes > 0)).nonzero()[:1, 0].tolist():
        raise ArgumentError(f"cloud {cloud} has rows in only one of x and y, expected both")
    return nearest_rows(clouds)


def nearest_rows(clouds: dict[str, Any]) -> Tensor:
    """For each of the points, among the queries."""
    rows, offsets = clouds["points"], clouds["offsets"]
    centres, centre_offsets = clouds.get("queries", rows), clouds.get("query_offsets", offsets)
    found = points.knn(centres, 1, offsets=centre_offsets, queries=rows, query_offsets=offsets)
    index: Tensor = found[0][:, 0]
    for row in (index < 0).nonzero()[:1, 0].tolist():
        raise ArgumentError(f"row {row} of x is not finite, or no row of y in its cloud is")
    return index

"""Pointcept's ball queries, which have an inner radius and may choose at random."""

import torch
from torch import Tensor

from geodet import points
from geodet._errors import ArgumentError
from geodet.compat._pointops import FAR, nearest, offsets_of

_OWN_PLACE = 1e-5**0.5  # a point this near counts whatever the inner radius
_CANDIDATES_AT_ONCE = 1 << 22


def _choose(
    found: tuple[Tensor, Tensor], nsample: int, min_radius: float, priority: Tensor | None
) -> tuple[Tensor, Tensor, Tensor]:
    """Rows, distances, and whether a wider search could change them."""
    index, distance = found
    kept = (index >= 0) & ((distance >= min_radius) | (distance <= _OWN_PLACE))
    open_ended = index[:, -1] >= 0
    if priority is None:
        open_ended &= kept.sum(1) < nsample
        order = torch.arange(index.shape[1], device=index.device)
    else:
        order = priority[index]
    chosen = torch.where(kept, order, torch.iinfo(torch.int64).max).topk(nsample, largest=False)[1]
    missing = ~kept.gather(1, chosen)
    index, distance = index.gather(1, chosen), distance.gather(1, chosen)
    return index.masked_fill(missing, -1), distance.masked_fill(missing, FAR), open_ended


def query_balls(
    nsample: int,
    radii: tuple[float, float],
    clouds: tuple[Tensor, Tensor, Tensor | None, Tensor | None],
    at_random: bool,
) -> tuple[Tensor, Tensor]:
    min_radius, max_radius = radii
    xyz, offset, new_xyz, new_offset = clouds
    if not min_radius < max_radius:
        raise ArgumentError(f"min_radius is {min_radius}, expected less than {max_radius}")
    if new_xyz is None or new_offset is None:
        new_xyz, new_offset = xyz, offset
    index, distance = nearest(nsample, xyz, offset, new_xyz, new_offset, max_radius)
    if (min_radius <= 0 and not at_random) or len(xyz) == 0:
        return index, distance

    # A ball may hold any number of points, so the search widens for the queries that need it.
    tree = points.Index(xyz.detach(), offsets=offsets_of(offset))
    query_offsets = offsets_of(new_offset).to(xyz.device, torch.int64)
    priority = torch.randperm(len(xyz), device=xyz.device) if at_random else None
    pending = torch.arange(len(new_xyz), device=xyz.device)
    k = max(2 * nsample, 32)
    while len(pending):
        unfinished = []
        for rows in torch.split(pending, max(_CANDIDATES_AT_ONCE // k, 1)):
            found = tree.knn(
                k,
                queries=new_xyz.detach()[rows],
                query_offsets=torch.searchsorted(rows, query_offsets),
                max_distance=max_radius,
                index_dtype="int32",
            )
            index[rows], distance[rows], open_ended = _choose(found, nsample, min_radius, priority)
            unfinished.append(rows[open_ended])
        pending, k = torch.cat(unfinished), 4 * k
    return index, distance

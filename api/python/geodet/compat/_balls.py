"""Pointcept's ball queries, which have an inner radius and may choose at random."""

import functools

import torch
from torch import Tensor

from geodet import points
from geodet._errors import ArgumentError
from geodet.compat._pointops import FAR, cloud_of_rows, nearest, offsets_of

_OWN_PLACE = 1e-5**0.5  # a point this near counts whatever the inner radius
_CANDIDATES_AT_ONCE = 1 << 22


def _first_outside(
    found: tuple[Tensor, Tensor], nsample: int, min_radius: float
) -> tuple[Tensor, Tensor, Tensor]:
    """Rows, distances, and whether a longer list could add to them."""
    index, distance = found
    kept = (index >= 0) & ((distance >= min_radius) | (distance <= _OWN_PLACE))
    open_ended = (index[:, -1] >= 0) & (kept.sum(1) < nsample)
    k = index.shape[1]
    chosen = torch.arange(k, device=index.device).where(kept, k).topk(nsample, largest=False)[1]
    rows = index.gather(1, chosen).masked_fill(~kept.gather(1, chosen), -1)
    return rows, distance.gather(1, chosen), open_ended


def _search_shells(
    nsample: int, radii: tuple[float, float], clouds: tuple[Tensor, ...], by_row: bool
) -> tuple[Tensor, Tensor]:
    """The inner ball may hold any number of points, so the lists grow for those that need it."""
    (min_radius, max_radius), (xyz, offset, new_xyz, new_offset) = radii, clouds
    tree = points.Index(xyz, offsets=offsets_of(offset))
    search = (
        functools.partial(tree.ball, max_radius)
        if by_row
        else functools.partial(tree.knn, max_distance=max_radius)
    )
    query_offsets = offsets_of(new_offset)
    index, distance = search(
        nsample, queries=new_xyz, query_offsets=query_offsets, index_dtype="int32"
    )
    query_offsets = query_offsets.to(xyz.device, torch.int64)
    pending = (distance < min_radius).any(1).nonzero()[:, 0]
    k = max(2 * nsample, 32)
    while len(pending):
        unfinished = []
        for rows in torch.split(pending, max(_CANDIDATES_AT_ONCE // k, 1)):
            bounds = torch.searchsorted(rows, query_offsets)
            found = search(k, queries=new_xyz[rows], query_offsets=bounds, index_dtype="int32")
            index[rows], distance[rows], open_ended = _first_outside(found, nsample, min_radius)
            unfinished.append(rows[open_ended])
        pending, k = torch.cat(unfinished), 4 * k
    return index, distance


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
    if (min_radius <= 0 and not at_random) or len(xyz) == 0:
        return nearest(nsample, xyz, offset, new_xyz, new_offset, max_radius)

    xyz, new_xyz, offsets = xyz.detach(), new_xyz.detach(), offsets_of(offset)
    if at_random:  # each cloud is shuffled, and a ball takes its first rows
        priority = torch.randperm(len(xyz), device=xyz.device)
        order = (cloud_of_rows(offset, xyz) * len(xyz) + priority).argsort()
        xyz = xyz[order]
    if min_radius > 0:
        both = xyz, offset, new_xyz, new_offset
        index, distance = _search_shells(nsample, radii, both, at_random)
    else:
        index, distance = points.ball(
            xyz,
            max_radius,
            nsample,
            offsets=offsets,
            queries=new_xyz,
            query_offsets=offsets_of(new_offset),
        )
    missing = index < 0
    if at_random:
        index = order[index].int().masked_fill(missing, -1)
    return index, distance.masked_fill(missing, FAR)

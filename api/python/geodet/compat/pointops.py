"""Pointcept's pointops: `from geodet.compat import pointops`.

Offsets are each cloud's end, with no leading 0, and rows are int32. A missing neighbour is row -1
at 1e5. Every function runs on CPU and CUDA tensors. docs/pointops.md lists what differs.
"""

import functools

import torch
from torch import Tensor

from geodet import points, segments
from geodet._errors import ArgumentError
from geodet.compat import _pointops
from geodet.compat._balls import query_balls
from geodet.compat._pointops import aggregation, interpolation, subtraction

__all__ = [
    "aggregation",
    "attention_fusion_step",
    "attention_relation_step",
    "ball_query",
    "ball_query_and_group",
    "batch2offset",
    "farthest_point_sampling",
    "grouping",
    "grouping2",
    "interpolation",
    "interpolation2",
    "knn_query",
    "knn_query_and_group",
    "offset2batch",
    "query_and_group",
    "random_ball_query",
    "subtraction",
]

farthest_point_sampling = _pointops.sample
grouping2 = _pointops.gather
interpolation2 = interpolation


def knn_query(
    nsample: int,
    xyz: Tensor,
    offset: Tensor,
    new_xyz: Tensor | None = None,
    new_offset: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """Rows and distances `[m, nsample]`, nearest first."""
    return _pointops.nearest(nsample, xyz, offset, new_xyz, new_offset)


def ball_query(
    nsample: int,
    max_radius: float,
    min_radius: float,
    xyz: Tensor,
    offset: Tensor,
    new_xyz: Tensor | None = None,
    new_offset: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """The nearest points between the radii, and any at the query's own place."""
    return query_balls(nsample, (min_radius, max_radius), (xyz, offset, new_xyz, new_offset), False)


def random_ball_query(
    nsample: int,
    max_radius: float,
    min_radius: float,
    xyz: Tensor,
    offset: Tensor,
    new_xyz: Tensor | None = None,
    new_offset: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """Finds `nsample` points between the radii, the first in an order that torch.randperm draws."""
    return query_balls(nsample, (min_radius, max_radius), (xyz, offset, new_xyz, new_offset), True)


def grouping(
    idx: Tensor, feat: Tensor, xyz: Tensor, new_xyz: Tensor | None = None, with_xyz: bool = False
) -> Tensor:
    """The neighbours' features `[m, nsample, c]`, after relative coordinates if `with_xyz`."""
    return _pointops.gather_with_xyz(idx, feat, xyz, new_xyz) if with_xyz else grouping2(feat, idx)


def knn_query_and_group(
    feat: Tensor,
    xyz: Tensor,
    offset: Tensor | None = None,
    new_xyz: Tensor | None = None,
    new_offset: Tensor | None = None,
    idx: Tensor | None = None,
    nsample: int | None = None,
    with_xyz: bool = False,
) -> tuple[Tensor, Tensor]:
    """Gathers `feat` of the neighbours in `idx`, or else of those that `knn_query` finds.

    It has Pointcept's arguments, and returns the features and the rows.
    """
    if idx is None:
        if nsample is None or offset is None:
            raise ArgumentError("without idx, nsample and offset are needed")
        idx, _ = knn_query(nsample, xyz, offset, new_xyz, new_offset)
    return grouping(idx, feat, xyz, new_xyz, with_xyz), idx


def ball_query_and_group(
    feat: Tensor,
    xyz: Tensor,
    offset: Tensor | None = None,
    new_xyz: Tensor | None = None,
    new_offset: Tensor | None = None,
    idx: Tensor | None = None,
    max_radio: float | None = None,
    min_radio: float = 0,
    nsample: int | None = None,
    with_xyz: bool = False,
) -> tuple[Tensor, Tensor]:
    """Gathers `feat` of the neighbours in `idx`, or else of those that `ball_query` finds.

    It has Pointcept's arguments, and returns the features and the rows.
    """
    if idx is None:
        if nsample is None or offset is None or max_radio is None:
            raise ArgumentError("without idx, nsample, offset and max_radio are needed")
        idx, _ = ball_query(nsample, max_radio, min_radio, xyz, offset, new_xyz, new_offset)
    return grouping(idx, feat, xyz, new_xyz, with_xyz), idx


def query_and_group(
    nsample: int,
    xyz: Tensor,
    new_xyz: Tensor | None,
    feat: Tensor,
    idx: Tensor | None,
    offset: Tensor,
    new_offset: Tensor | None,
    dilation: int = 0,
    with_feat: bool = True,
    with_xyz: bool = True,
) -> Tensor | tuple[Tensor, Tensor]:
    """Takes every (dilation + 1)th neighbour, or spreads them evenly over a cloud with too few."""
    if idx is None:
        if new_xyz is None or new_offset is None:
            new_xyz, new_offset = xyz if new_xyz is None else new_xyz, offset
        reach = 1 + (nsample - 1) * (dilation + 1)
        idx, _ = knn_query(reach, xyz, offset, new_xyz, new_offset)
        sizes = _pointops.offsets_of(offset).diff().to(idx.device, torch.int64)
        last = (sizes.clamp(1, reach) - 1)[_pointops.cloud_of_rows(new_offset, new_xyz)]
        steps = torch.arange(nsample, device=idx.device)
        idx = idx.gather(1, last[:, None] * steps // max(nsample - 1, 1))
    return (grouping(idx, feat, xyz, new_xyz, with_xyz), idx) if with_feat else idx


def attention_relation_step(
    query: Tensor, key: Tensor, weight: Tensor, index_target: Tensor, index_refer: Tensor
) -> Tensor:
    """`(query[index_target] * key[index_refer] * weight).sum(-1)`. `weight` gets no gradient."""
    targets = grouping2(query.flatten(1), index_target[:, None])
    references = grouping2(key.flatten(1), index_refer[:, None])
    terms = (targets * references).view(-1, *query.shape[1:]) * weight.detach()
    # The order of PyTorch's own sum depends on the device.
    return functools.reduce(torch.add, terms.unbind(-1))


def attention_fusion_step(
    weight: Tensor, value: Tensor, index_target: Tensor, index_refer: Tensor
) -> Tensor:
    """The sum, by `index_target`, of `weight[..., None] * value[index_refer]`."""
    rows, heads, channels = value.shape
    index = index_refer[:, None].long() * heads + torch.arange(heads, device=value.device)
    terms = points.aggregate(value.flatten(0, 1), weight.reshape(-1, 1), index.view(-1, 1))
    result: Tensor = segments.sum(terms.view(-1, heads, channels), index_target, rows)
    return result


def offset2batch(offset: Tensor) -> Tensor:
    """The cloud of each row."""
    return torch.repeat_interleave(_pointops.offsets_of(offset).diff().long())


def batch2offset(batch: Tensor) -> Tensor:
    """Gives each cloud's end row, from a sorted `batch` that gives each row's cloud."""
    return batch.bincount().cumsum(0).int()

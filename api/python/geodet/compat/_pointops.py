"""What the two pointops packages share: offsets with no leading 0, int32 rows, and padding."""

import torch
from torch import Tensor

import geodet.torch  # noqa: F401  (a loaded or exported model needs the operators)
from geodet import points
from geodet._errors import ArgumentError

FAR = 1e5
"""The distance of a missing neighbour."""


def offsets_of(ends: Tensor) -> Tensor:
    if not isinstance(ends, Tensor) or ends.ndim != 1:
        raise ArgumentError(f"offset is {ends!r}, expected a tensor with each cloud's end")
    return torch.nn.functional.pad(ends, (1, 0))


def cloud_of_rows(ends: Tensor, rows: Tensor) -> Tensor:
    """For each row of `rows`, on its device."""
    numbers = torch.arange(rows.shape[0], device=rows.device, dtype=ends.dtype)
    return torch.searchsorted(ends[:-1].to(rows.device).contiguous(), numbers, right=True)


def nearest(
    k: int,
    xyz: Tensor,
    offset: Tensor,
    new_xyz: Tensor | None,
    new_offset: Tensor | None,
    max_distance: float | None = None,
) -> tuple[Tensor, Tensor]:
    """A missing neighbour is -1 at FAR. As in the peers, distances have no gradient."""
    separate = new_xyz is not None and new_offset is not None
    if new_xyz is xyz and new_offset is offset:  # which saves sorting the points twice
        separate = False
    index, distance = points.knn(
        xyz.detach(),
        k,
        offsets=offsets_of(offset),
        queries=new_xyz.detach() if separate and new_xyz is not None else None,
        query_offsets=offsets_of(new_offset) if separate and new_offset is not None else None,
        max_distance=max_distance,
        index_dtype="int32",
    )
    return index, distance.masked_fill(index < 0, FAR)


def sample(xyz: Tensor, offset: Tensor, new_offset: Tensor) -> Tensor:
    """The rows `[m]` of each cloud's farthest points. `new_offset` says how many each gives."""
    count = offsets_of(new_offset).diff()
    index: Tensor = points.farthest(xyz, count, offsets=offsets_of(offset), index_dtype="int32")
    return index


def gather(input: Tensor, idx: Tensor) -> Tensor:
    """`input[idx]`, as `[m, nsample, c]`."""
    grouped: Tensor = points.group(input, idx)
    return grouped


def gather_with_xyz(idx: Tensor, feat: Tensor, xyz: Tensor, new_xyz: Tensor | None) -> Tensor:
    # The peers concatenate, which widens 16-bit features.
    feat = feat.to(torch.promote_types(feat.dtype, xyz.dtype))
    grouped: Tensor = points.group(feat, idx, points=xyz, queries=new_xyz)
    return grouped


def subtraction(input1: Tensor, input2: Tensor, idx: Tensor) -> Tensor:
    """`input1[:, None] - input2[idx]`."""
    differences: Tensor = points.subtract(input1, input2, idx)
    return differences


def aggregation(input: Tensor, position: Tensor, weight: Tensor, idx: Tensor) -> Tensor:
    """The sum over neighbours of `(input[idx] + position) * weight`, whose channels repeat."""
    result: Tensor = points.aggregate(input, weight, idx, positions=position)
    return result


def interpolation(
    xyz: Tensor, new_xyz: Tensor, feat: Tensor, offset: Tensor, new_offset: Tensor, k: int = 3
) -> Tensor:
    """`feat` at `new_xyz`, by the inverse distances of the `k` nearest of `xyz`."""
    offsets, query_offsets = offsets_of(offset), offsets_of(new_offset)
    result: Tensor = points.interpolate(
        feat, xyz.detach(), new_xyz.detach(), offsets=offsets, query_offsets=query_offsets, k=k
    )
    return result

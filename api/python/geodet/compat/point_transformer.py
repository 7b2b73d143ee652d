"""Point Transformer's pointops: `from geodet.compat import point_transformer as pointops`.

Offsets are each cloud's end, with no leading 0, and rows are int32. Every function runs on CPU and
CUDA tensors. docs/pointops.md lists where the results differ.
"""

import torch
from torch import Tensor

from geodet.compat import _pointops
from geodet.compat._pointops import aggregation, interpolation, subtraction

__all__ = [
    "aggregation",
    "furthestsampling",
    "grouping",
    "interpolation",
    "interpolation2",
    "knnquery",
    "queryandgroup",
    "subtraction",
]

furthestsampling = _pointops.sample
grouping = _pointops.gather
interpolation2 = interpolation


def knnquery(
    nsample: int, xyz: Tensor, new_xyz: Tensor | None, offset: Tensor, new_offset: Tensor | None
) -> tuple[Tensor, Tensor]:
    """Rows and distances `[m, nsample]`. A missing neighbour is its cloud's first row, at 1e5."""
    if new_xyz is None or new_offset is None:
        new_xyz, new_offset = xyz if new_xyz is None else new_xyz, offset
    index, distance = _pointops.nearest(nsample, xyz, offset, new_xyz, new_offset)
    offsets = _pointops.offsets_of(offset).to(index)
    first_rows = offsets[:-1].masked_fill(offsets.diff() == 0, -1)
    padding = first_rows[_pointops.cloud_of_rows(new_offset, new_xyz)]
    return torch.where(index < 0, padding[:, None], index), distance


def queryandgroup(
    nsample: int,
    xyz: Tensor,
    new_xyz: Tensor | None,
    feat: Tensor,
    idx: Tensor | None,
    offset: Tensor,
    new_offset: Tensor | None,
    use_xyz: bool = True,
) -> Tensor:
    """The neighbours' features `[m, nsample, c]`, after their relative coordinates if `use_xyz`."""
    if idx is None:
        idx, _ = knnquery(nsample, xyz, new_xyz, offset, new_offset)
    return _pointops.gather_with_xyz(idx, feat, xyz, new_xyz) if use_xyz else grouping(feat, idx)

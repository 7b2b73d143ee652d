"""The sizes of polygons once more, in operations that autograd can follow."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from geodet import segments
from geodet._arrays import Array


def with_derivatives(
    sizes: Sequence[Tensor],
    vertices: Tensor,
    holes: Tensor,
    backend: str | None,
    ring_offsets: Array,
    polygon_offsets: Array = None,
) -> list[Tensor]:
    """The library's own areas, centroids and boxes, as functions of the vertices."""
    lengths, count = np.diff(ring_offsets), len(sizes[0])
    rings = np.repeat(np.arange(len(lengths)), lengths)
    owners = rings if polygon_offsets is None else polygon_offsets.searchsorted(rings, "right") - 1
    following = np.arange(1, len(rings) + 1)
    following[ring_offsets[1:][lengths > 0] - 1] = ring_offsets[:-1][lengths > 0]
    ring, polygon, after, first = (
        torch.from_numpy(rows).to(holes.device)
        for rows in (rings, owners, following, ring_offsets[rings])
    )
    vertices = vertices.to(holes.device, torch.float64)
    low, high = (
        extreme(vertices, polygon, count, backend=backend)[0]
        for extreme in (segments.min, segments.max)
    )
    origins = vertices.detach()[first]
    u = vertices - origins
    v = u[after]
    crosses = u[:, 0] * v[:, 1] - v[:, 0] * u[:, 1]
    clockwise = segments.sum(crosses.detach(), ring, len(lengths), backend=backend) < 0
    crosses = crosses.where((clockwise == holes)[ring], -crosses)
    twice_areas = segments.sum(crosses, polygon, count, backend=backend)[:, None]
    arms = (u + v) / 3 + (origins - low.detach()[polygon])
    moments = segments.sum(arms * crosses[:, None], polygon, count, backend=backend)
    solid = sizes[0][:, None] != 0
    centroids = torch.where(solid, moments / twice_areas.where(solid, 1), (low + high) / 2)
    again = twice_areas[:, 0] / 2, centroids, torch.cat([low, high], 1)
    return [
        size - (same.detach() - same).nan_to_num(0) for size, same in zip(sizes, again, strict=True)
    ]

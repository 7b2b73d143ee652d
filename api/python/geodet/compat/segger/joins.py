"""Points in polygons."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal

import numpy as np
import shapely
import torch
from numpy.typing import NDArray

from geodet import polygons
from geodet.polygons._shapely import plain_points

Device = torch.device | str

CHUNK_ROWS = 1 << 23
"""The points that go to the device at a time, so that a slide may be larger than its memory."""

_QUARTER_CHORDS = 16  # GeoPandas' default, where Shapely's function has 8


def as_points(points: Any) -> torch.Tensor:
    """From a tensor, an array, or Shapely's points in a list, a GeoSeries or a GeoDataFrame."""
    if isinstance(points, torch.Tensor):
        return points
    return torch.from_numpy(np.require(plain_points(points), requirements=["C", "W"]))


def polygon_index(outlines: Any, device: Device) -> polygons.Index:
    """Of Shapely's polygons, or of a jagged tensor with a ring in each row."""
    like = torch.empty(1, device=device)
    if isinstance(outlines, torch.Tensor) and outlines.is_nested:
        jagged: Any = outlines
        return polygons.Index(jagged.values().cpu(), jagged.offsets().cpu(), like=like)
    return polygons.Index(outlines, like=like)


def join(
    points: Any, outlines: Any, predicate: Literal["contains", "intersects"], device: Device = "cpu"
) -> torch.Tensor:
    """`[2, pairs]` on the host: rows of points, in order, and of the outlines that hold them."""
    chunks = (chunk.to(device) for chunk in torch.split(as_points(points), CHUNK_ROWS))
    found = polygon_index(outlines, device).join_chunks(chunks, predicate=predicate)
    return torch.cat([torch.stack(pairs).cpu() for pairs in found], 1)


def grown(outlines: Any, ratio: float) -> NDArray[np.object_]:
    """Each outline, wider by `ratio` of the radius of a disc of its area.

    geodet's `grow` would be faster, but its true arcs take in points that Segger's chords do not.
    """

    def grow(part: NDArray[np.object_]) -> Any:
        distances = np.nan_to_num(np.sqrt(shapely.area(part) / np.pi) * ratio)
        return shapely.buffer(part, distances, quad_segs=_QUARTER_CHORDS)

    threads = len(os.sched_getaffinity(0))
    # Shapely locks an array while it works on it, so each thread gets a copy.
    parts = [part.copy() for part in np.array_split(np.asarray(outlines, object), 4 * threads)]
    with ThreadPoolExecutor(threads) as pool:
        return np.concatenate(list(pool.map(grow, parts)))

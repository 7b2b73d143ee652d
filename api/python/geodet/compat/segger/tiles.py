"""Cutting a slide, and its graphs, into tiles."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import shapely
import torch
from numpy.typing import NDArray

from geodet import polygons
from geodet.compat.segger import joins

_LEAST_MARGIN = 1e-6


def quadtree(positions: torch.Tensor, size: int, device: joins.Device = "cpu") -> NDArray[Any]:
    """Shapely's boxes around at most `size` positions each.

    The root is always cut, as cuSpatial's is, so that a small slide has tiles to validate on.
    """
    size = max(min(size, len(positions) - 1), 1)
    leaves = polygons.Quadtree(positions.to(device), size).leaves.cpu()
    if positions.dtype == torch.float32:
        # Rounding up moves no float32 point to another tile, and float32 then compares exactly.
        near = leaves.float()
        leaves = torch.where(near < leaves, near.nextafter(torch.tensor(torch.inf)), near).double()
    boxes: NDArray[Any] = shapely.box(*leaves.numpy().T)
    return boxes


def interiors(tiles: Any, margin: float) -> NDArray[Any]:
    """The tiles without their margin. As in Segger, it is halved until each has something left."""
    tiles, used = np.asarray(tiles, object), margin
    inner: NDArray[Any] = shapely.buffer(tiles, -used, join_style="mitre")
    while used and shapely.is_empty(inner).any():
        used = used / 2 if used > _LEAST_MARGIN else 0
        inner = shapely.buffer(tiles, -used, join_style="mitre")
    if used != margin:
        warnings.warn(f"a margin of {margin} leaves nothing of a tile; using {used}", stacklevel=2)
    return inner


def label(
    positions: torch.Tensor, tiles: Any, with_edge: bool, device: joins.Device = "cpu"
) -> torch.Tensor:
    """Each position's lowest tile, or -1, on the positions' device."""
    index = joins.polygon_index(tiles, device)
    labels = torch.empty(len(positions), dtype=torch.int64, device=positions.device)
    for first in range(0, len(positions), joins.CHUNK_ROWS):
        part = slice(first, first + joins.CHUNK_ROWS)
        chunk = positions[part].to(device)
        labels[part] = index.label(chunk, predicate="intersects" if with_edge else "contains")
    return labels


class Window(NamedTuple):
    rows: torch.Tensor
    """Those in a tile or its margin, in order."""
    in_tile: torch.Tensor
    """Whether each is in the tile itself, or on its edge."""


class Windows:
    """The positions in and around each tile, from one join for all the tiles."""

    def __init__(
        self, positions: torch.Tensor, tiles: Any, margin: float, device: joins.Device = "cpu"
    ) -> None:
        inner = torch.from_numpy(shapely.bounds(np.asarray(tiles, object)))
        outer = inner + torch.tensor([-margin, -margin, margin, margin], dtype=inner.dtype)
        self._positions = positions
        # Segger compares in the positions' precision.
        self._inner, self._outer = inner.to(positions.dtype), outer.to(positions.dtype)
        boxes = shapely.box(*self._outer.double().numpy().T)
        rows, owners = joins.join(positions, boxes, "intersects", device)
        self._rows = rows[owners.int().argsort(stable=True)]
        self._starts = [0, *owners.bincount(minlength=len(boxes)).cumsum(0).tolist()]

    def __getitem__(self, tile: int) -> Window:
        rows = self._rows[self._starts[tile] : self._starts[tile + 1]]
        spots, inner = self._positions[rows], self._inner[tile]
        in_tile = ((spots >= inner[:2]) & (spots <= inner[2:])).all(1)
        kept = in_tile | (spots < self._outer[tile, 2:]).all(1)
        return Window(rows[kept], in_tile[kept])


class Edges:
    """An edge list from which a window's part is cut in time that grows only with the window."""

    def __init__(self, edges: torch.Tensor) -> None:
        if (edges[0, 1:] < edges[0, :-1]).any():
            edges = edges[:, edges[0].argsort(stable=True)]
        self._sources, self._targets = edges[0].contiguous(), edges[1]

    def between(self, sources: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        """The edges with both ends among these sorted rows, numbered by their places there."""
        if not len(targets):
            return torch.empty((2, 0), dtype=torch.int64)
        sought = sources.to(self._sources.dtype)
        starts = torch.searchsorted(self._sources, sought)
        counts = torch.searchsorted(self._sources, sought, right=True) - starts
        owners = torch.repeat_interleave(counts)
        chosen = torch.arange(len(owners)) + (starts + counts - counts.cumsum(0))[owners]
        ends = self._targets[chosen].long()
        places = torch.searchsorted(targets, ends).clamp(max=len(targets) - 1)
        return torch.stack([owners, places])[:, targets[places] == ends]

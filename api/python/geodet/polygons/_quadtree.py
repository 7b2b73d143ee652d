"""Cutting the plane into rectangles that each hold few points."""

from typing import NamedTuple

from geodet._checks import real_number, whole_number
from geodet._frameworks.choice import in_memory
from geodet._frameworks.entry import eager_entry
from geodet._ops import polygons
from geodet._ops.call import Call
from geodet._ops.dtypes import IndexDtype, check_index_dtype
from geodet._ops.framework import Array
from geodet.polygons._shapely import plain_points


class Tiling(NamedTuple):
    leaves: Array
    labels: Array
    interior: Array


class Quadtree:
    """Half-open squares of at most `leaf_size` of the points each, unless those all coincide.

    It keeps none of the points, and labels any others on their device. A pickle holds its leaves.
    """

    leaves: Array
    """In float64, `[leaves, 4]`: x0, y0, x1 and y1, numbered depth first."""

    @eager_entry
    def __init__(self, points: Array, leaf_size: int, *, backend: str | None = None) -> None:
        call, leaf_size = (
            Call(*in_memory("points", plain_points(points))),
            whole_number("leaf_size", leaf_size, 1),
        )
        self._tree = polygons.quadtree(call, leaf_size, backend)
        self.leaves, self._backend = polygons.leaves_of(call, self._tree), backend

    def __len__(self) -> int:
        return len(self.leaves)

    def __getstate__(self) -> tuple[Array, Array, str | None]:
        # A new tensor would be gone, with its shared memory, before a spawned process had read it.
        return self.leaves, self._own_leaves(self.leaves), self._backend

    def __setstate__(self, state: tuple[Array, Array, str | None]) -> None:
        self._restore(*state)

    @eager_entry
    def _own_leaves(self, like: Array) -> Array:
        """On the host. The caller may have written to `leaves`."""
        call = Call(*in_memory("leaves", like))
        return call.framework.download(polygons.leaves_of(call, self._tree))

    @eager_entry
    def _restore(self, like: Array, leaves: Array, backend: str | None) -> None:
        framework, like = in_memory("leaves", like)
        self.leaves, self._backend = framework.upload(leaves.copy(), like), backend
        self._tree = polygons.quadtree_of_leaves(Call(framework, self.leaves), backend)

    @eager_entry
    def label(
        self, points: Array, *, margin: float = 0.0, index_dtype: IndexDtype = "int64"
    ) -> tuple[Array, Array]:
        """Each point's leaf or -1, and whether it is farther than `margin` from the leaf's edge."""
        tiles = polygons.Tiles(
            self._tree, real_number("margin", margin), check_index_dtype(index_dtype)
        )
        labels, interior = polygons.LABEL_TILES(*in_memory("points", plain_points(points)), tiles)
        return labels, interior


def quadtree(
    points: Array,
    leaf_size: int,
    *,
    margin: float = 0.0,
    index_dtype: IndexDtype = "int64",
    backend: str | None = None,
) -> Tiling:
    """The leaves of the points' `Quadtree`, and the points' own labels and interior mask."""
    tree = Quadtree(points, leaf_size, backend=backend)
    return Tiling(tree.leaves, *tree.label(points, margin=margin, index_dtype=index_dtype))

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
    """The result of `quadtree`.

    Args:
        leaves: `[leaves, 4]`: the x0, y0, x1 and y1 of each tile.
        labels: Each point's leaf, or -1.
        interior: Whether each point is farther than the margin from its leaf's edge.
    """

    leaves: Array
    labels: Array
    interior: Array


class Quadtree:
    """A division of the plane into square leaves, each with a limited number of the points.

    Its attribute `leaves` is `[leaves, 4]`, as x0, y0, x1 and y1, in depth-first order. A leaf
    holds the points with x0 <= x < x1 and y0 <= y < y1. Empty cells are not leaves, so the leaves
    may have gaps. The tree keeps none of the points, and a pickle holds only its leaves.

    Args:
        points: `[rows, 2]`, or Shapely or GeoPandas points.
        leaf_size: The most points in a leaf, unless they all coincide.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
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
        """Gives each point's leaf or -1, and a mask of the interior points.

        Args:
            points: Any points on the tree's device, `[rows, 2]`.
            margin: How far from its leaf's edge a point must be, to count as interior.
            index_dtype: "int64" or "int32", as a name or as a dtype of NumPy or PyTorch.
        """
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
    """Builds a `Quadtree` and labels the same points with it, as a `Tiling`.

    Args:
        points: `[rows, 2]`, or Shapely or GeoPandas points.
        leaf_size: The most points in a leaf, unless they all coincide.
        margin: How far from its leaf's edge a point must be, to count as interior.
        index_dtype: "int64" or "int32", as a name or as a dtype of NumPy or PyTorch.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    tree = Quadtree(points, leaf_size, backend=backend)
    return Tiling(tree.leaves, *tree.label(points, margin=margin, index_dtype=index_dtype))

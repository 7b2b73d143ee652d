"""Which polygons hold which points."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

import numpy as np

from geodet._abi.loader import HOST
from geodet._checks import whole_number
from geodet._errors import ArgumentError
from geodet._frameworks import snapshots
from geodet._frameworks.choice import framework_of, in_memory
from geodet._frameworks.entry import eager_entry
from geodet._ops.call import Call, on_host
from geodet._ops.dtypes import IndexDtype, check_index_dtype
from geodet._ops.framework import Array
from geodet._ops.polygons import COUNT, JOIN, LABEL, Question, Rings, expect_plane, polygon_index
from geodet.polygons._outlines import Measures, measure, read_polygons
from geodet.polygons._shapely import plain_points

Predicate = Literal["contains", "intersects"]

_CHUNK_ROWS = 1 << 22  # 32 MB of offsets, and enough work to hide a GPU's wait for the total


def _slices(points: Array, rows: int) -> Iterator[Array]:
    """At least one, so that an empty array is checked too."""
    _, points = in_memory("points", plain_points(points))
    expect_plane("points", points)
    return (points[first : first + rows] for first in range(0, max(len(points), 1), rows))


def _growth(grow: Any, polygons: int) -> Array:
    """As float64 on the host, with one number for each polygon. None stays None."""
    if grow is None:
        return None
    grow = on_host(framework_of(grow), "grow", grow)
    if grow.dtype.kind not in "fiu" or grow.shape not in ((), (polygons,)):
        raise ArgumentError(
            f"grow has shape {grow.shape} and dtype {grow.dtype}, expected one real number, "
            f"or one for each of the {polygons} polygons"
        )
    return np.full(polygons, grow, np.float64)


class _Search:
    @eager_entry
    def __init__(self, vertices: Array, rings: Rings, grow: Any) -> None:
        self._rings, self._grow = rings, _growth(grow, rings.polygons)
        call = Call(*in_memory("vertices", vertices))
        self._structure = polygon_index(call, call.like, rings, self._grow)

    @eager_entry
    def join(
        self,
        points: Array,
        *,
        predicate: Predicate = "contains",
        index_dtype: IndexDtype = "int64",
    ) -> tuple[Array, Array]:
        """Finds every pair of a point and a polygon that holds it.

        It returns the points' rows and the polygons' numbers, sorted by point and then by polygon.

        Args:
            points: `[rows, 2]`, or Shapely or GeoPandas points.
            predicate: "contains" leaves a polygon's boundary out, and "intersects" takes it in.
            index_dtype: "int64" or "int32", as a name or as a dtype of NumPy or PyTorch.
        """
        question = Question(self._structure, predicate, check_index_dtype(index_dtype))
        pairs: tuple[Array, Array] = JOIN(*in_memory("points", plain_points(points)), question)
        return pairs

    @eager_entry
    def count(self, points: Array, *, predicate: Predicate = "contains") -> int:
        """Counts the pairs of a point and a polygon that holds it, as a Python int.

        It takes the points a chunk at a time, so it can count any number of them.

        Args:
            points: `[rows, 2]`, or Shapely or GeoPandas points.
            predicate: "contains" leaves a polygon's boundary out, and "intersects" takes it in.
        """
        question = Question(self._structure, predicate)
        return sum(
            COUNT(framework_of(part), part, question) for part in _slices(points, _CHUNK_ROWS)
        )

    @eager_entry
    def label(
        self,
        points: Array,
        *,
        predicate: Predicate = "contains",
        index_dtype: IndexDtype = "int64",
    ) -> Array:
        """Gives the lowest polygon that holds each point, or -1 if none does.

        Args:
            points: `[rows, 2]`, or Shapely or GeoPandas points.
            predicate: "contains" leaves a polygon's boundary out, and "intersects" takes it in.
            index_dtype: "int64" or "int32", as a name or as a dtype of NumPy or PyTorch.
        """
        question = Question(self._structure, predicate, check_index_dtype(index_dtype))
        return LABEL(*in_memory("points", plain_points(points)), question)


class Index(_Search):
    """A search structure for polygons that is built once and asked often.

    It has its own copy of the polygons, on their device, and the points must be there too. A pickle
    holds the polygons, and builds the structure again when it is loaded.

    Args:
        vertices: `[n, 2]`. Shapely or GeoPandas polygons can stand for these and both offsets.
        ring_offsets: A leading 0, and the end of each ring's vertices.
        polygon_offsets: A leading 0, and the end of each polygon's rings. By default each ring is a
            polygon.
        grow: A point nearer than this to a polygon matches too. It is one distance, or one for each
            polygon, and is not negative.
        like: An array to whose device polygons on the host are moved, such as the points.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """

    @eager_entry
    def __init__(
        self,
        vertices: Any,
        ring_offsets: Any = None,
        polygon_offsets: Any = None,
        *,
        grow: Any = None,
        like: Array = None,
        backend: str | None = None,
    ) -> None:
        vertices, rings = read_polygons(vertices, ring_offsets, polygon_offsets, backend, like)
        super().__init__(vertices, rings, grow)
        self._vertices = framework_of(vertices).copy(vertices)
        self._source = snapshots.source_of(self._vertices, vertices)

    def __len__(self) -> int:
        return self._rings.polygons

    def __getstate__(self) -> tuple[Any, ...]:
        return snapshots.saved(self._vertices, self._source), self._grow, *self._rings

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        snapshot, grow, *rings = state
        self._vertices, self._source = snapshots.restored(*snapshot)
        super().__init__(self._vertices, Rings(*rings), grow)

    def measure(self) -> Measures:
        """Gives the polygons' areas, centroids and boxes, as `Measures`. It ignores `grow`."""
        return measure(self._vertices, *self._rings[:2], backend=self._rings.backend)

    @eager_entry
    def _join_from(self, points: Array, first: int, predicate: Predicate) -> tuple[Array, Array]:
        point_rows, polygon_rows = self.join(points, predicate=predicate)
        point_rows += first
        return point_rows, polygon_rows

    def join_chunks(
        self,
        chunks: Iterable[Array] | Array,
        *,
        predicate: Predicate = "contains",
        chunk_rows: int = _CHUNK_ROWS,
    ) -> Iterator[tuple[Array, Array]]:
        """Yields the pairs of a point and a polygon that holds it, for one chunk at a time.

        The points' rows count from the first chunk. Only one chunk is held in memory.

        Args:
            chunks: An iterable of arrays of points, or one array such as a memory map.
            predicate: "contains" leaves a polygon's boundary out, and "intersects" takes it in.
            chunk_rows: A longer array is cut into chunks of this many points.
        """
        chunk_rows = whole_number("chunk_rows", chunk_rows, 1)
        first = 0
        chunks = plain_points(chunks)
        for chunk in [chunks] if getattr(chunks, "ndim", None) == 2 else chunks:
            for piece in _slices(chunk, chunk_rows):
                yield self._join_from(piece, first, predicate)
                first += len(piece)


@eager_entry
def _search_for(
    points: Array, polygons: tuple[Any, ...], grow: Any, backend: str | None
) -> _Search:
    framework, points = in_memory("points", points)
    expect_plane("points", points)
    vertices, ring_offsets, polygon_offsets = polygons
    like = None if framework.device(points) == HOST else points
    return _Search(*read_polygons(vertices, ring_offsets, polygon_offsets, backend, like), grow)


def join(
    points: Array,
    vertices: Any,
    ring_offsets: Any = None,
    polygon_offsets: Any = None,
    *,
    predicate: Predicate = "contains",
    grow: Any = None,
    index_dtype: IndexDtype = "int64",
    backend: str | None = None,
) -> tuple[Array, Array]:
    """Finds every pair of a point and a polygon that holds it.

    It returns the points' rows and the polygons' numbers, sorted by point and then by polygon.

    Args:
        points: `[rows, 2]`, or Shapely or GeoPandas points.
        vertices: `[n, 2]`. Shapely or GeoPandas polygons can stand for these and both offsets.
        ring_offsets: A leading 0, and the end of each ring's vertices.
        polygon_offsets: A leading 0, and the end of each polygon's rings. By default each ring is a
            polygon.
        predicate: "contains" leaves a polygon's boundary out, and "intersects" takes it in.
        grow: A point nearer than this to a polygon matches too. It is one distance, or one for each
            polygon, and is not negative.
        index_dtype: "int64" or "int32", as a name or as a dtype of NumPy or PyTorch.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    points = plain_points(points)
    search = _search_for(points, (vertices, ring_offsets, polygon_offsets), grow, backend)
    return search.join(points, predicate=predicate, index_dtype=index_dtype)


def count(
    points: Array,
    vertices: Any,
    ring_offsets: Any = None,
    polygon_offsets: Any = None,
    *,
    predicate: Predicate = "contains",
    grow: Any = None,
    backend: str | None = None,
) -> int:
    """Counts the pairs of a point and a polygon that holds it, as a Python int.

    It takes the points a chunk at a time, so it can count any number of them.

    Args:
        points: `[rows, 2]`, or Shapely or GeoPandas points.
        vertices: `[n, 2]`. Shapely or GeoPandas polygons can stand for these and both offsets.
        ring_offsets: A leading 0, and the end of each ring's vertices.
        polygon_offsets: A leading 0, and the end of each polygon's rings. By default each ring is a
            polygon.
        predicate: "contains" leaves a polygon's boundary out, and "intersects" takes it in.
        grow: A point nearer than this to a polygon matches too. It is one distance, or one for each
            polygon, and is not negative.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    points = plain_points(points)
    search = _search_for(points, (vertices, ring_offsets, polygon_offsets), grow, backend)
    return search.count(points, predicate=predicate)


def label(
    points: Array,
    vertices: Any,
    ring_offsets: Any = None,
    polygon_offsets: Any = None,
    *,
    predicate: Predicate = "contains",
    grow: Any = None,
    index_dtype: IndexDtype = "int64",
    backend: str | None = None,
) -> Array:
    """Gives the lowest polygon that holds each point, or -1 if none does.

    Args:
        points: `[rows, 2]`, or Shapely or GeoPandas points.
        vertices: `[n, 2]`. Shapely or GeoPandas polygons can stand for these and both offsets.
        ring_offsets: A leading 0, and the end of each ring's vertices.
        polygon_offsets: A leading 0, and the end of each polygon's rings. By default each ring is a
            polygon.
        predicate: "contains" leaves a polygon's boundary out, and "intersects" takes it in.
        grow: A point nearer than this to a polygon matches too. It is one distance, or one for each
            polygon, and is not negative.
        index_dtype: "int64" or "int32", as a name or as a dtype of NumPy or PyTorch.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    points = plain_points(points)
    search = _search_for(points, (vertices, ring_offsets, polygon_offsets), grow, backend)
    return search.label(points, predicate=predicate, index_dtype=index_dtype)

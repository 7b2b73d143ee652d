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
        """As `geodet.polygons.join`."""
        question = Question(self._structure, predicate, check_index_dtype(index_dtype))
        pairs: tuple[Array, Array] = JOIN(*in_memory("points", plain_points(points)), question)
        return pairs

    @eager_entry
    def count(self, points: Array, *, predicate: Predicate = "contains") -> int:
        """As `geodet.polygons.count`."""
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
        """As `geodet.polygons.label`."""
        question = Question(self._structure, predicate, check_index_dtype(index_dtype))
        return LABEL(*in_memory("points", plain_points(points)), question)


class Index(_Search):
    """A search structure, built once and asked often. It has its own copy of the polygons.

    It lives on the vertices' device, where the points must be too. Polygons on the host, such as
    Shapely's, move to the device of the array `like`. A pickle holds the polygons, and the
    structure is built again when it is loaded.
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
        """As `geodet.polygons.measure`. It takes no notice of `grow`."""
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
        """Yields the pairs of each chunk of points, with rows that count from the first chunk.

        It holds one chunk at a time. `chunks` yields arrays of points, or is one array, such as a
        memory map. Each is cut into pieces of at most `chunk_rows`.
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
    """The point and the polygon of every match, in that order.

    "contains" leaves a polygon's boundary out, and "intersects" takes it in. `grow` is one distance
    or one for each polygon, and a point nearer than that to the polygon matches too.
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
    """How many pairs `join` would give, in memory that does not grow with them or the points."""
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
    """The lowest polygon that `join` would pair with each point, or -1."""
    points = plain_points(points)
    search = _search_for(points, (vertices, ring_offsets, polygon_offsets), grow, backend)
    return search.label(points, predicate=predicate, index_dtype=index_dtype)

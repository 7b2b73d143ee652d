"""Which polygons hold which points."""

import ctypes
import weakref
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, Literal

from geodet._arrays import Array
from geodet._context import context_for
from geodet._library import HOST, check, choose, declare, pack_array, whole_number
from geodet._pairs import Place, check_index_dtype, count_pairs
from geodet.points._clouds import framework_of
from geodet.points._search import IndexDtype
from geodet.polygons._outlines import Measures, Outlines
from geodet.polygons._plane import Plane, plane_array

Predicate = Literal["contains", "intersects"]

_create = declare("geodet_polygon_index_create", "ppppp")
_destroy = declare("geodet_polygon_index_destroy", "p", "")
_label = declare("geodet_polygon_label", "ppipp")
_count = declare("geodet_polygon_count", "ppippp")
_pairs = declare("geodet_polygon_pairs", "ppipppp")
_PREDICATES = {"contains": 0, "intersects": 1}
_CHUNK_ROWS = 1 << 22  # 32 MB of offsets, and enough work to hide a GPU's wait for the total


def _slices(points: Array, rows: int) -> Iterator[Array]:
    """At least one, so that an empty array is checked too."""
    _, points = plane_array("points", points)
    return (points[first : first + rows] for first in range(0, max(len(points), 1), rows))


class _Search:
    def __init__(self, outlines: Outlines, grow: Any, backend: str | None) -> None:
        self._context, self._backend = context_for(backend), backend
        self._handle = ctypes.c_void_p()
        growth = None if grow is None else outlines.growth(grow)
        check(
            _create(
                self._context.handle,
                outlines.packed,
                None
                if growth is None
                else pack_array(growth.ctypes.data, "float64", HOST, growth.shape),
                outlines.vertices.place.call(),
                ctypes.byref(self._handle),
            )
        )
        weakref.finalize(self, _destroy, self._handle)

    def _question(self, plane: Plane, predicate: str) -> tuple[object, ...]:
        return self._handle, plane.packed, choose("predicate", predicate, _PREDICATES)

    def _offsets(self, plane: Plane, predicate: str) -> tuple[Array, int]:
        count = partial(_count, *self._question(plane, predicate))
        return count_pairs(plane.place, plane.rows, count)

    def join(
        self,
        points: Array,
        *,
        predicate: Predicate = "contains",
        index_dtype: IndexDtype = "int64",
    ) -> tuple[Array, Array]:
        """As `geodet.polygons.join`."""
        check_index_dtype(index_dtype)
        plane = Plane("points", points)
        place = plane.place
        offsets, total = self._offsets(plane, predicate)
        pairs = place.empty((total,), index_dtype), place.empty((total,), index_dtype)
        arrays = map(place.describe, (offsets, *pairs))
        check(_pairs(*self._question(plane, predicate), *arrays, place.call()))
        return pairs

    def count(self, points: Array, *, predicate: Predicate = "contains") -> int:
        """As `geodet.polygons.count`."""
        chunks = _slices(points, _CHUNK_ROWS)
        return sum(self._offsets(Plane("points", chunk), predicate)[1] for chunk in chunks)

    def label(
        self,
        points: Array,
        *,
        predicate: Predicate = "contains",
        index_dtype: IndexDtype = "int64",
    ) -> Array:
        """As `geodet.polygons.label`."""
        plane = Plane("points", points)
        place = plane.place
        labels = place.empty((plane.rows,), check_index_dtype(index_dtype))
        check(_label(*self._question(plane, predicate), place.describe(labels), place.call()))
        return labels


class Index(_Search):
    """A search structure, built once and asked often. It has its own copy of the polygons.

    It lives on the vertices' device, where the points must be too. Polygons on the host, such as
    Shapely's, move to the device of the array `like`.
    """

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
        beside = None if like is None else Place(*framework_of("like", like))
        self._outlines = Outlines(vertices, ring_offsets, polygon_offsets, beside, own=True)
        super().__init__(self._outlines, grow, backend)

    def __len__(self) -> int:
        return self._outlines.count

    def __reduce__(self) -> str:
        raise TypeError("an Index cannot be copied or pickled; build another from the polygons")

    def measure(self) -> Measures:
        """As `geodet.polygons.measure`. It takes no notice of `grow`."""
        return self._outlines.measure(self._context, self._backend)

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
        for chunk in [chunks] if getattr(chunks, "ndim", None) == 2 else chunks:
            for piece in _slices(chunk, chunk_rows):
                point_index, polygon_index = self.join(piece, predicate=predicate)
                with plane_array("points", piece)[0].current():
                    point_index += first
                first += len(piece)
                yield point_index, polygon_index


def _search_for(
    points: Array, polygons: tuple[Any, ...], grow: Any, backend: str | None
) -> _Search:
    vertices, ring_offsets, polygon_offsets = polygons
    place, _ = plane_array("points", points)
    return _Search(Outlines(vertices, ring_offsets, polygon_offsets, place), grow, backend)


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
    search = _search_for(points, (vertices, ring_offsets, polygon_offsets), grow, backend)
    return search.label(points, predicate=predicate, index_dtype=index_dtype)

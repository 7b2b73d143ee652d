"""A search structure that outlives a call."""

from typing import Any

from geodet._errors import ArgumentError
from geodet._frameworks import snapshots
from geodet._frameworks.choice import adopt, framework_of, readable
from geodet._frameworks.entry import entry
from geodet._ops import handles
from geodet._ops.framework import Array
from geodet._ops.operation import Backend
from geodet._ops.points import BUILD_INDEX, INDEX_KNN
from geodet.points._search import IndexDtype, checked_search, with_derivatives


@entry
def _build(points: Array, offsets: Any, backend: str | None) -> tuple[Array, Array]:
    framework, (points,) = adopt(points=points)
    if points.ndim > 2:  # the operation would take the other axes for a batch
        raise ArgumentError(f"points has shape {tuple(points.shape)}, expected [rows, 2 or 3]")
    handle = BUILD_INDEX(
        framework, points, readable(framework, "offsets", offsets), Backend(backend)
    )
    return framework.copy(points), handle


@entry
def _search(points: Array, handle: Array, backend: str | None, *search: Any) -> tuple[Array, Array]:
    framework = framework_of(points)
    queries, query_offsets, settings = checked_search(framework, *search)
    found = INDEX_KNN(framework, points, handle, queries, query_offsets, settings)
    return with_derivatives(framework, found, points, queries, backend)


class Index:
    """A search structure, built once and searched often. It has its own copy of the points.

    A pickle holds that copy, and the structure is built again when it is loaded.
    """

    def __init__(self, points: Array, *, offsets: Any = None, backend: str | None = None) -> None:
        self._points, self._handle = _build(points, offsets, backend)
        self._source, self._backend = snapshots.source_of(self._points, points), backend

    def __getstate__(self) -> tuple[Array, Array, str | None]:
        snapshot = snapshots.saved(self._points, self._source)
        return snapshot, handles.held(self._handle).offsets, self._backend

    def __setstate__(self, state: tuple[Array, Array, str | None]) -> None:
        snapshot, offsets, self._backend = state
        points, self._source = snapshots.restored(*snapshot)
        self._points, self._handle = _build(points, offsets, self._backend)

    def knn(
        self,
        k: int,
        *,
        queries: Array = None,
        query_offsets: Any = None,
        max_distance: float | None = None,
        include_self: bool = True,
        index_dtype: IndexDtype = "int64",
    ) -> tuple[Array, Array]:
        """As `geodet.points.knn`."""
        arguments = queries, query_offsets, k, max_distance, include_self, index_dtype
        return _search(self._points, self._handle, self._backend, *arguments)

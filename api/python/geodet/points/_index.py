"""A search structure that outlives a call."""

from typing import Any

from geodet._frameworks import snapshots
from geodet._frameworks.choice import adopt, framework_of, readable
from geodet._frameworks.entry import entry
from geodet._ops import handles
from geodet._ops.clouds import expect_points
from geodet._ops.distances import Measure
from geodet._ops.dtypes import IndexDtype
from geodet._ops.framework import Array
from geodet._ops.points import BUILD_INDEX, INDEX_KNN, Building
from geodet.points._arguments import Metric, checked_queries, checked_search
from geodet.points._results import neighbours


@entry
def _build(points: Array, offsets: Any, backend: str | None) -> tuple[Array, Array]:
    framework, (points,) = adopt(points=points)
    if points.ndim > 3:  # the operation would build an index for each item of the other axes
        expect_points("points", points)
    settings = Building(backend, points.ndim == 3)
    handle = BUILD_INDEX(framework, points, readable(framework, "offsets", offsets), settings)
    return framework.copy(points), handle


@entry
def _search(
    points: Array, handle: Array, backend: str | None, queries: Array, offsets: Any, *rule: Any
) -> tuple[Array, Array]:
    framework = framework_of(points)
    queries, offsets = checked_queries(framework, points, queries, offsets)
    settings = checked_search(framework, *rule)
    found = INDEX_KNN(framework, points, handle, queries, offsets, settings)
    return neighbours(framework, found, points, queries, Measure(backend, settings.metric))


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
        metric: Metric = "euclidean",
        index_dtype: IndexDtype = "int64",
    ) -> tuple[Array, Array]:
        """As `geodet.points.knn`. A search by cosine builds a structure of its own each time."""
        rule = False, k, max_distance, include_self, metric, index_dtype
        return _search(self._points, self._handle, self._backend, queries, query_offsets, *rule)

    def ball(
        self,
        radius: float,
        k: int,
        *,
        queries: Array = None,
        query_offsets: Any = None,
        include_self: bool = True,
        metric: Metric = "euclidean",
        index_dtype: IndexDtype = "int64",
    ) -> tuple[Array, Array]:
        """As `geodet.points.ball`."""
        rule = True, k, radius, include_self, metric, index_dtype
        return _search(self._points, self._handle, self._backend, queries, query_offsets, *rule)

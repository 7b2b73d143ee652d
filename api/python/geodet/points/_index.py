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
    """A search structure that is built once and searched often.

    It has its own copy of the points, but passes gradients to the originals. A pickle or a copy
    holds the points, and builds the structure again. If they require a gradient, they are copied by
    PyTorch's rules for tensors. A search by cosine gains nothing from an index.

    Args:
        points: `[rows, dimensions]`, or a dense batch, `[clouds, rows, dimensions]`.
        offsets: A leading 0, and the end of each cloud's rows. By default there is one cloud.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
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
        """Gives the rows and distances of each query's k nearest points.

        Both are `[queries, k]`, or `[clouds, queries, k]` for a dense batch. The nearest comes
        first, and the lower row wins a tie. A missing neighbour is row -1 at infinite distance.

        Args:
            k: The number of neighbours of each query.
            queries: Where to search from, in the points' precision and on their device, or as a
                list. By default they are the points themselves.
            query_offsets: Offsets that divide the queries among the same clouds.
            max_distance: Keeps only neighbours that are nearer than this.
            include_self: Whether a point is its own neighbour, when there are no `queries`.
            metric: "euclidean", or "cosine" for 1 - cos(angle).
            index_dtype: "int64" or "int32", as a name or as a dtype of NumPy or PyTorch.
        """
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
        """Gives the rows and distances of the first k points inside a radius of each query.

        Both are `[queries, k]`, or `[clouds, queries, k]` for a dense batch. They are in order of
        row. A missing neighbour is row -1 at infinite distance.

        Args:
            radius: A point is inside if its distance is below this.
            k: The number of neighbours of each query.
            queries: Where to search from, in the points' precision and on their device, or as a
                list. By default they are the points themselves.
            query_offsets: Offsets that divide the queries among the same clouds.
            include_self: Whether a point is its own neighbour, when there are no `queries`.
            metric: "euclidean", or "cosine" for 1 - cos(angle).
            index_dtype: "int64" or "int32", as a name or as a dtype of NumPy or PyTorch.
        """
        rule = True, k, radius, include_self, metric, index_dtype
        return _search(self._points, self._handle, self._backend, queries, query_offsets, *rule)

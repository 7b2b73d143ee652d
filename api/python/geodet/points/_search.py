"""Searching in one call."""

from typing import Any

from geodet._checks import whole_number
from geodet._frameworks.choice import adopt, adopt_first, readable
from geodet._frameworks.entry import eager_entry, entry
from geodet._ops.distances import Measure
from geodet._ops.dtypes import IndexDtype, check_index_dtype
from geodet._ops.framework import Array
from geodet._ops.points import EDGES, KNN, WITHIN, Reach
from geodet.points import _results
from geodet.points._arguments import (
    Metric,
    checked_metric,
    checked_queries,
    checked_radius,
    checked_search,
)


def _search(
    points: Array, offsets: Any, queries: Array, query_offsets: Any, backend: str | None, *rule: Any
) -> tuple[Array, Array]:
    framework, points = adopt_first("points", points, queries, offsets, query_offsets)
    queries, query_offsets = checked_queries(framework, points, queries, query_offsets)
    settings = checked_search(framework, *rule).on(backend)
    offsets = readable(framework, "offsets", offsets)
    found = KNN(framework, points, offsets, queries, query_offsets, settings)
    return _results.neighbours(framework, found, points, queries, Measure(backend, settings.metric))


@entry
def knn(
    points: Array,
    k: int,
    *,
    offsets: Any = None,
    queries: Array = None,
    query_offsets: Any = None,
    max_distance: float | None = None,
    include_self: bool = True,
    metric: Metric = "euclidean",
    index_dtype: IndexDtype = "int64",
    backend: str | None = None,
) -> tuple[Array, Array]:
    """Finds each query's k nearest points in its own cloud, and returns their rows and distances.

    Both are `[queries, k]`, or `[clouds, queries, k]` for a dense batch. The nearest comes first,
    and the lower row wins a tie. A missing neighbour is row -1 at infinite distance. Its distance
    has a gradient of 0, and so has a distance of 0.

    Args:
        points: `[rows, dimensions]`, or a dense batch, `[clouds, rows, dimensions]`.
        k: The number of neighbours of each query.
        offsets: A leading 0, and the end of each cloud's rows. By default there is one cloud.
        queries: Where to search from, in the points' precision and on their device, or as a list.
            By default they are the points themselves.
        query_offsets: Offsets that divide the queries among the same clouds.
        max_distance: Keeps only neighbours that are nearer than this.
        include_self: Whether a point is its own neighbour, when there are no `queries`.
        metric: "euclidean", or "cosine" for 1 - cos(angle).
        index_dtype: "int64" or "int32", as a name or as a dtype of NumPy or PyTorch.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    rule = False, k, max_distance, include_self, metric, index_dtype
    return _search(points, offsets, queries, query_offsets, backend, *rule)


@entry
def ball(
    points: Array,
    radius: float,
    k: int,
    *,
    offsets: Any = None,
    queries: Array = None,
    query_offsets: Any = None,
    include_self: bool = True,
    metric: Metric = "euclidean",
    index_dtype: IndexDtype = "int64",
    backend: str | None = None,
) -> tuple[Array, Array]:
    """Gives the rows and distances of the first k points inside a radius of each query.

    Both are `[queries, k]`, or `[clouds, queries, k]` for a dense batch. They are in order of row.
    For the nearest instead, give `knn` a `max_distance`. A missing neighbour is row -1 at infinite
    distance.

    Args:
        points: `[rows, dimensions]`, or a dense batch, `[clouds, rows, dimensions]`.
        radius: A point is inside if its distance is below this.
        k: The number of neighbours of each query.
        offsets: A leading 0, and the end of each cloud's rows. By default there is one cloud.
        queries: Where to search from, in the points' precision and on their device, or as a list.
            By default they are the points themselves.
        query_offsets: Offsets that divide the queries among the same clouds.
        include_self: Whether a point is its own neighbour, when there are no `queries`.
        metric: "euclidean", or "cosine" for 1 - cos(angle).
        index_dtype: "int64" or "int32", as a name or as a dtype of NumPy or PyTorch.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    rule = True, k, radius, include_self, metric, index_dtype
    return _search(points, offsets, queries, query_offsets, backend, *rule)


@entry
def within(
    points: Array,
    radius: float,
    *,
    offsets: Any = None,
    queries: Array = None,
    query_offsets: Any = None,
    limit: int | None = None,
    include_self: bool = True,
    metric: Metric = "euclidean",
    index_dtype: IndexDtype = "int64",
    backend: str | None = None,
) -> tuple[Array, Array, Array]:
    """Finds every point inside a radius of each query, as `(row_offsets, index, distance)`.

    Query q has the pairs from `row_offsets[q]` to below `row_offsets[q + 1]`, in order of row. A
    dense batch gives one list, with `clouds * queries + 1` offsets and rows that count within each
    cloud. This waits for the GPU, and refuses a result that does not fit in memory.

    Args:
        points: `[rows, dimensions]`, or a dense batch, `[clouds, rows, dimensions]`.
        radius: A point is inside if its distance is below this.
        offsets: A leading 0, and the end of each cloud's rows. By default there is one cloud.
        queries: Where to search from, in the points' precision and on their device, or as a list.
            By default they are the points themselves.
        query_offsets: Offsets that divide the queries among the same clouds.
        limit: Keeps only the first so many pairs of each query.
        include_self: Whether a point is its own neighbour, when there are no `queries`.
        metric: "euclidean", or "cosine" for 1 - cos(angle).
        index_dtype: "int64" or "int32", as a name or as a dtype of NumPy or PyTorch.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    framework, points = adopt_first("points", points, queries, offsets, query_offsets)
    queries, query_offsets = checked_queries(framework, points, queries, query_offsets)
    settings = Reach(
        checked_radius(radius),
        None if limit is None else whole_number("limit", limit),
        bool(include_self),
        checked_metric(metric),
        check_index_dtype(index_dtype),
        backend,
    )
    offsets = readable(framework, "offsets", offsets)
    found = WITHIN(framework, points, offsets, queries, query_offsets, settings)
    return _results.pairs(framework, found, points, queries, Measure(backend, metric))


@eager_entry
def graph(
    points: Array,
    k: int,
    *,
    offsets: Any = None,
    queries: Array = None,
    query_offsets: Any = None,
    max_distance: float | None = None,
    include_self: bool = True,
    metric: Metric = "euclidean",
    index_dtype: IndexDtype = "int64",
    backend: str | None = None,
) -> Array:
    """Links each query to its k nearest points, and returns the edges as `[2, edges]`.

    Row 0 holds the queries, and row 1 their neighbours, nearest first. Missing neighbours are left
    out. A dense batch gives `[3, edges]`, with the cloud first. The number of edges depends on the
    data, so this waits for the GPU.

    Args:
        points: `[rows, dimensions]`, or a dense batch, `[clouds, rows, dimensions]`.
        k: The number of neighbours of each query.
        offsets: A leading 0, and the end of each cloud's rows. By default there is one cloud.
        queries: Where to search from, in the points' precision and on their device, or as a list.
            By default they are the points themselves.
        query_offsets: Offsets that divide the queries among the same clouds.
        max_distance: Keeps only neighbours that are nearer than this.
        include_self: Whether a point is its own neighbour, when there are no `queries`.
        metric: "euclidean", or "cosine" for 1 - cos(angle).
        index_dtype: "int64" or "int32", as a name or as a dtype of NumPy or PyTorch.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    index_dtype = check_index_dtype(index_dtype)
    rule = False, k, max_distance, include_self, metric, "int32"
    framework, (index,) = adopt(
        index=_search(points, offsets, queries, query_offsets, backend, *rule)[0]
    )
    edges = EDGES(framework, _results.flat(index), (index_dtype, backend))
    if index.ndim == 2:
        return edges
    each = max(index.shape[1], 1)
    return framework.xp.stack([edges[0] // each, edges[0] % each, edges[1]])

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
    """The rows and distances `[queries, k]` of each query's nearest points in its own cloud.

    They are in order of (squared distance, row), and nearer than `max_distance`. A missing one is
    row -1 at infinite distance. Without `queries`, the points are their own. A distance of 0, or
    of a missing neighbour, has a gradient of 0. A dense batch gives `[clouds, queries, k]`.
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
    """As `knn`, but the first k points nearer than `radius`, in row order: a ball query."""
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
    """Every point nearer than `radius` to each query, as `(row_offsets, index, distance)`.

    Query q has the pairs from `row_offsets[q]` to below `row_offsets[q + 1]`, in row order, and at
    most the first `limit`. The queries of a dense batch count through it as if it were flat. This
    waits for the stream, and refuses a result that does not fit in memory.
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
    """The edges `[2, edges]` from each query to its neighbours, as its row and theirs.

    They are what `knn` finds, in its order, without the missing ones. A dense batch gives
    `[3, edges]`, with the cloud first. Their number depends on the data, so this waits for the
    stream.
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

"""Searching and sampling in one call."""

from typing import Any, Literal

from geodet._checks import real_number, whole_number
from geodet._errors import ArgumentError
from geodet._frameworks.choice import adopt, framework_of, readable
from geodet._frameworks.entry import eager_entry, entry
from geodet._ops.dtypes import check_index_dtype
from geodet._ops.framework import Array, Framework
from geodet._ops.grouping import DISTANCE
from geodet._ops.operation import Backend
from geodet._ops.points import EDGES, FARTHEST, KNN, IndexSearch, Sampling, Search

IndexDtype = Literal["int64", "int32"]


def checked_search(
    framework: Framework, queries: Array, query_offsets: Any, k: int, *options: Any
) -> tuple[Array, Any, IndexSearch]:
    max_distance, include_self, index_dtype = options
    if queries is not None:
        if framework_of(queries) is not framework:
            raise ArgumentError("queries and points are arrays of different frameworks")
        _, (queries,) = adopt(queries=queries)
    elif query_offsets is not None:
        raise ArgumentError("query_offsets were given without queries")
    settings = IndexSearch(
        k if framework.is_symbolic(k) else whole_number("k", k),
        None if max_distance is None else real_number("max_distance", max_distance),
        bool(include_self),
        check_index_dtype(index_dtype),
    )
    return queries, readable(framework, "query_offsets", query_offsets), settings


def with_derivatives(
    framework: Framework, found: Any, points: Array, queries: Array, backend: str | None
) -> tuple[Array, Array]:
    (index, distance), queries = found, points if queries is None else queries
    if framework.may_differentiate(points) or framework.may_differentiate(queries):
        both = (framework.converted(rows, framework.dtype(distance)) for rows in (points, queries))
        distance = DISTANCE(framework, distance, index, *both, Backend(backend))
    return index, distance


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
    index_dtype: IndexDtype = "int64",
    backend: str | None = None,
) -> tuple[Array, Array]:
    """The rows and distances `[queries, k]` of each query's nearest points in its own cloud.

    They are in order of (squared distance, row), and nearer than `max_distance`. A missing one is
    row -1 at infinite distance. Without `queries`, the points are their own. A distance of 0, or
    of a missing neighbour, has a gradient of 0.
    """
    framework, (points,) = adopt(points=points)
    options = k, max_distance, include_self, index_dtype
    queries, query_offsets, settings = checked_search(framework, queries, query_offsets, *options)
    offsets = readable(framework, "offsets", offsets)
    found = KNN(framework, points, offsets, queries, query_offsets, Search(*settings, backend))
    return with_derivatives(framework, found, points, queries, backend)


@entry
def farthest(
    points: Array,
    count: Any,
    *,
    offsets: Any = None,
    start: Any = None,
    index_dtype: IndexDtype = "int64",
    backend: str | None = None,
) -> Array:
    """The rows of `count` points of each cloud, each the farthest from those before it.

    `count` is one number or one for each cloud. A cloud starts from its first row, or from its row
    in `start`. Ties go to the lowest row, and no row is taken twice.
    """
    framework, (points,) = adopt(points=points)
    total: Any = None
    if isinstance(count, list | tuple) and all(
        isinstance(part, int) or framework.is_symbolic(part) for part in count
    ):
        total = sum(count)
    elif isinstance(count, int) or framework.is_symbolic(count):
        total = count * (1 if offsets is None else _clouds_in(offsets))
    names = "offsets", "count", "start"
    lists = (
        readable(framework, *named) for named in zip(names, (offsets, count, start), strict=True)
    )
    settings = Sampling(total, check_index_dtype(index_dtype), backend)
    return FARTHEST(framework, points, *lists, settings)


def _clouds_in(offsets: Any) -> Any:
    """Wrong offsets give any number, and are refused later."""
    shape = (len(offsets),) if isinstance(offsets, list | tuple) else getattr(offsets, "shape", ())
    return shape[0] - 1 if shape else 0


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
    index_dtype: IndexDtype = "int64",
    backend: str | None = None,
) -> Array:
    """The edges `[2, edges]` from each query to its neighbours, as its row and theirs.

    They are what `knn` finds, in its order, without the missing ones. Their number depends on the
    data, so this waits for the stream.
    """
    check_index_dtype(index_dtype)
    index = knn(
        points,
        k,
        offsets=offsets,
        queries=queries,
        query_offsets=query_offsets,
        max_distance=max_distance,
        include_self=include_self,
        index_dtype="int32",
        backend=backend,
    )[0]
    framework = framework_of(index)
    return EDGES(framework, framework.in_memory("index", index), (index_dtype, backend))

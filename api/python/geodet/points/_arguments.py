"""The checks that the searches share."""

from typing import Any, Literal

import numpy as np

from geodet._abi import c
from geodet._checks import choose, real_number, whole_number
from geodet._errors import ArgumentError
from geodet._frameworks.choice import adopt, framework_of, readable
from geodet._ops.dtypes import as_coordinates, check_index_dtype, coordinate_dtype
from geodet._ops.framework import Array, Framework
from geodet._ops.points import IndexSearch

Metric = Literal["euclidean", "cosine"]


def _like_points(framework: Framework, points: Array, queries: Any) -> Array:
    """A list has no precision or device of its own."""
    host, (rows,) = adopt(queries=queries)
    if rows.dtype == object:  # a compiler's symbolic numbers
        rows = np.reshape([real_number("queries", number) for number in rows.flat], rows.shape)
    precision = coordinate_dtype("points", framework.dtype(points))
    return framework.upload(as_coordinates(host, "queries", rows).astype(precision), points)


def checked_queries(
    framework: Framework, points: Array, queries: Array, query_offsets: Any
) -> tuple[Array, Any]:
    if queries is not None:
        if isinstance(queries, list | tuple):
            queries = _like_points(framework, points, queries)
        elif framework.takes_numpy:
            _, (_, queries) = adopt(points=points, queries=queries)
        elif framework_of(queries) is not framework:
            raise ArgumentError("queries and points are arrays of different frameworks")
        elif type(queries) is not type(points):  # the points are adopted, so their type is fit
            _, (queries,) = adopt(queries=queries)
    elif query_offsets is not None:
        raise ArgumentError("query_offsets were given without queries")
    return queries, readable(framework, "query_offsets", query_offsets)


def checked_metric(metric: str) -> str:
    choose("metric", metric, c.METRIC)
    return metric


def checked_radius(radius: Any) -> float:
    """The library would call that of a ball max_distance."""
    number = real_number("radius", radius)
    if not number >= 0:
        raise ArgumentError(f"radius is {number}, expected 0 or more")
    return number


def checked_search(framework: Framework, by_row: bool, k: int, *options: Any) -> IndexSearch:
    reach, include_self, metric, index_dtype = options
    if by_row:
        reach = checked_radius(reach)
    return IndexSearch(
        k if framework.is_symbolic(k) else whole_number("k", k),
        None if reach is None else real_number("max_distance", reach),
        bool(include_self),
        check_index_dtype(index_dtype),
        checked_metric(metric),
        by_row,
    )

"""Searching and sampling in one call."""

import itertools
import math
import struct
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from geodet._arrays import Array, is_tensor
from geodet._context import context_for
from geodet._errors import ArgumentError
from geodet._library import check, choose, declare, real_number, whole_number
from geodet.points._clouds import Clouds, Site, host_numbers, pack_numbers

IndexDtype = Literal["int64", "int32"]

_knn = declare("geodet_knn", "ppppppp")
_farthest = declare("geodet_farthest", "pppppp")
_OPTIONS = struct.Struct("Ndii")
INDEX_DTYPES = {"int64": 0, "int32": 1}


def search(
    site: Site,
    run: Callable[..., int],
    k: int,
    queries: Array,
    query_offsets: Any,
    max_distance: float | None,
    include_self: bool,
    index_dtype: str,
) -> tuple[Array, Array]:
    choose("index_dtype", index_dtype, INDEX_DTYPES)
    if queries is None and query_offsets is not None:
        raise ArgumentError("query_offsets were given without queries")
    separate = None if queries is None else Clouds("queries", queries, query_offsets)
    if separate and separate.framework is not site.framework:
        raise ArgumentError("queries and points are arrays of different frameworks")
    shape = (separate.rows if separate else site.rows, whole_number("k", k))
    limit = math.inf if max_distance is None else real_number("max_distance", max_distance)
    options = _OPTIONS.pack(_OPTIONS.size, limit, bool(include_self), 0)
    index, packed_index = site.empty(shape, index_dtype)
    distance, packed_distance = site.empty(shape, site.dtype)
    call, _workspace = site.call(separate.rows if separate else 0)
    check(run(separate.packed if separate else None, packed_index, packed_distance, options, call))
    return index, distance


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
    arguments = (points, offsets, queries, query_offsets, k, max_distance, include_self)
    if is_tensor(points):
        import geodet.torch._search_ops as operators

        found: tuple[Array, Array] = operators.knn(*arguments, index_dtype, backend)
        return found
    return run_knn(*arguments, index_dtype, backend)


def run_knn(
    points: Array,
    offsets: Any,
    queries: Array,
    query_offsets: Any,
    k: int,
    max_distance: float | None,
    include_self: bool,
    index_dtype: str,
    backend: str | None,
) -> tuple[Array, Array]:
    clouds = Clouds("points", points, offsets)
    site = Site(clouds, context_for(backend))
    return search(
        site,
        lambda *rest: _knn(site.context.handle, clouds.packed, *rest),
        k,
        queries,
        query_offsets,
        max_distance,
        include_self,
        index_dtype,
    )


def _for_each_cloud(name: str, numbers: Any, clouds: int) -> Array:
    numbers = host_numbers(name, numbers)
    if numbers.ndim == 1 and numbers.size != clouds:
        raise ArgumentError(f"{name} has {numbers.size} numbers, but there are {clouds} clouds")
    return np.full(clouds, numbers, np.int64)


def _sample_offsets(count: Any, clouds: Clouds) -> Array:
    counts = (
        [count] * clouds.count
        if type(count) is int
        else _for_each_cloud("count", count, clouds.count).tolist()
    )
    if (least := min(counts, default=0)) < 0:
        raise ArgumentError(f"count is {least} for cloud {counts.index(least)}, expected 0 or more")
    if (most := max(counts, default=0)) > clouds.rows:
        raise ArgumentError(f"count is {most}, but there are {clouds.rows} points in all")
    return np.fromiter(itertools.accumulate(counts, initial=0), np.int64)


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
    if is_tensor(points):
        import geodet.torch._search_ops as operators

        return operators.farthest(points, offsets, count, start, index_dtype, backend)
    return run_farthest(points, offsets, count, start, index_dtype, backend)


def run_farthest(
    points: Array, offsets: Any, count: Any, start: Any, index_dtype: str, backend: str | None
) -> Array:
    choose("index_dtype", index_dtype, INDEX_DTYPES)
    clouds = Clouds("points", points, offsets)
    site = Site(clouds, context_for(backend))
    sample_offsets = _sample_offsets(count, clouds)
    starts = None if start is None else _for_each_cloud("start", start, clouds.count)
    index, packed_index = site.empty((int(sample_offsets[-1]),), index_dtype)
    call, _workspace = site.call(0)
    packed_starts = None if starts is None else pack_numbers(starts)
    check(
        _farthest(
            site.context.handle,
            clouds.packed,
            pack_numbers(sample_offsets),
            packed_starts,
            packed_index,
            call,
        )
    )
    return index

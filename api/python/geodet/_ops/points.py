"""Searching and sampling in clouds. Distances get their derivatives from `distances`."""

import ctypes
import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from geodet._abi import c
from geodet._abi.contexts import context_for
from geodet._abi.loader import HOST, Handle
from geodet._errors import ArgumentError, CaptureError
from geodet._ops import handles, room
from geodet._ops.call import (
    Call,
    descriptor,
    host_descriptor,
    host_numbers,
    is_abstract,
    is_captured,
    on_host,
)
from geodet._ops.clouds import Clouds, queries_of
from geodet._ops.dtypes import coordinate_dtype
from geodet._ops.framework import Array, Framework
from geodet._ops.operation import Axes, Counted, Operation, Results, Size, batch_first, count_pairs


class Search(NamedTuple):
    k: Size
    max_distance: float | None
    include_self: bool
    index_dtype: str
    backend: str | None
    metric: str = "euclidean"
    by_row: bool = False


class IndexSearch(NamedTuple):
    k: Size
    max_distance: float | None
    include_self: bool
    index_dtype: str
    metric: str = "euclidean"
    by_row: bool = False

    def on(self, backend: str | None) -> Search:
        return Search(*self[:4], backend, *self[4:])


def _with_workspace(
    call: Call, context: Handle, sizes: tuple[int, ...], queries: Clouds | None, metric: int = 0
) -> c.Call:
    rest = queries.rows if queries else 0, call.like.shape[-1], metric
    return call.sized_by(c.search_workspace_bytes, context, *sizes, *rest)


class Knn(Operation):
    """Here and below, the rows of a dense batch count through all of it."""

    name = "points_knn"
    arrays = ("points", "offsets?", "queries?", "query_offsets?")
    settings: Any = Search
    outputs = ("index", "distance")
    differentiable = False

    def results(self, framework: Framework, points: Array, *rest: Any) -> Results:
        _, queries, _, settings = rest
        precision = coordinate_dtype("points", framework.dtype(points))
        shape = (*(points if queries is None else queries).shape[:-1], settings.k)
        return (shape, settings.index_dtype), (shape, precision)

    def compute(self, framework: Framework, points: Array, *rest: Any) -> Any:
        if framework.device(points) == HOST:
            room.expect_room_on_host(self.results(framework, points, *rest), "neighbours")
        return super().compute(framework, points, *rest)

    def launch(
        self, call: Call, index: Array, distance: Array, points: Array, offsets: Any, *rest: Any
    ) -> None:
        clouds, context = Clouds(call, "points", points, offsets), context_for(rest[-1].backend)
        c.knn(context, clouds.struct, *_search(call, context, clouds.sizes, index, distance, *rest))


def _search(
    call: Call, context: Handle, sizes: tuple[int, ...], index: Array, distance: Array, *rest: Any
) -> tuple[Any, ...]:
    """The arguments that the two searches share."""
    queries, query_offsets, settings = rest
    separate, metric = queries_of(call, queries, query_offsets), c.METRIC[settings.metric]
    shape = separate.rows if separate else sizes[-1], settings.k
    options = c.KnnOptions.new(
        max_distance=math.inf if settings.max_distance is None else settings.max_distance,
        include_self=settings.include_self,
        metric=metric,
        by_row=settings.by_row,
    )
    return (
        separate and separate.struct,
        call.array("index", index, shape),
        call.array("distance", distance, shape),
        options,
        _with_workspace(call, context, sizes, separate, metric),
    )


class Structure(Handle):
    """The C library's index."""

    def __init__(self, call: Call, points: Array, offsets: Any, backend: str | None) -> None:
        clouds, self.context = Clouds(call, "points", points, offsets), context_for(backend)
        self.sizes, self.offsets = clouds.sizes, None if clouds.dense else clouds.offsets
        arguments = self.context, clouds.struct, call.options()
        super().__init__(c.point_index_create, c.point_index_destroy, *arguments)


class Building(NamedTuple):
    backend: str | None
    dense: bool = False


class BuildIndex(Operation):
    """Gives a handle for each item of the points' axes before those of one index."""

    name = "points_index"
    arrays = ("points", "offsets?")
    settings = Building
    differentiable = False
    waits = results_on_host = True

    def results(self, framework: Framework, points: Array, _: Any, settings: Building) -> Results:
        return [((*points.shape[: -3 if settings.dense else -2], 1), "int64")]

    def compute(self, framework: Framework, points: Array, offsets: Any, settings: Building) -> Any:
        call, batch = Call(framework, points), tuple(points.shape[: -3 if settings.dense else -2])
        structures = [
            Structure(
                call,
                points[item],
                offsets[item] if item and offsets is not None else offsets,
                settings.backend,
            )
            for item in np.ndindex(batch)
        ]
        return framework.upload(handles.hold(structures, batch))

    def batch(self, framework: Framework, size: int, axes: Axes, *arguments: Any) -> Any:
        """In one call, since stacking handles would copy them away from their objects."""
        points, offsets, settings = arguments
        if offsets is not None:
            offsets = batch_first(framework, offsets, axes[1], size)
        return self(framework, batch_first(framework, points, axes[0], size), offsets, settings), 0


class IndexKnn(Knn):
    """`like` is a copy of the points."""

    name = "points_index_knn"
    arrays = ("like", "ticket", "queries?", "query_offsets?")
    settings = IndexSearch
    waits = True  # a replay would not read the handle, and so search the index that was captured

    def launch(
        self, call: Call, index: Array, distance: Array, _: Array, handle: Array, *rest: Any
    ) -> None:
        built = handles.held(handle)
        c.point_index_knn(built, *_search(call, built.context, built.sizes, index, distance, *rest))

    def batch(self, framework: Framework, size: int, axes: Axes, *arguments: Any) -> Any:
        if size or axes[1] is None:
            return super().batch(framework, size, axes, *arguments)
        # An empty batch has built no index.
        points, _, queries, _, settings = arguments
        axes, settings = (axes[0], None, axes[2], None), settings.on(None)
        return KNN.batch(framework, size, axes, points, None, queries, None, settings)


class Reach(NamedTuple):
    radius: float
    limit: int | None
    include_self: bool
    metric: str
    index_dtype: str
    backend: str | None


class Within(Counted):
    name = "points_within"
    arrays = Knn.arrays
    settings = Reach
    outputs = ("row_offsets", "index", "distance")

    def results(self, framework: Framework, points: Array, *rest: Any) -> Any:
        _, queries, _, settings = rest
        rows = math.prod((points if queries is None else queries).shape[:-1])
        precision = coordinate_dtype("points", framework.dtype(points))
        return ((rows + 1,), "int64"), ((None,), settings.index_dtype), ((None,), precision)

    def compute(self, framework: Framework, points: Array, *rest: Any) -> Any:
        (offsets, queries, query_offsets, settings), call = rest, Call(framework, points)
        clouds, context = Clouds(call, "points", points, offsets), context_for(settings.backend)
        separate, metric = queries_of(call, queries, query_offsets), c.METRIC[settings.metric]
        options = c.WithinOptions.new(include_self=settings.include_self, metric=metric)
        if settings.limit is not None:
            options.limit = settings.limit
        first = context, clouds.struct, separate and separate.struct, settings.radius
        last = options, _with_workspace(call, context, clouds.sizes, separate, metric)
        rows = (separate or clouds).rows
        row_offsets, total = count_pairs(call, rows, c.within_count, *first, last=last)
        lists = [((total,), dtype) for _, dtype in self.results(framework, points, *rest)[1:]]
        outputs = row_offsets, *room.allocate(framework, lists, points, "pairs")
        c.within_list(*first, *map(call.array, self.outputs, outputs), *last)
        return outputs


class Numbering(NamedTuple):
    index_dtype: str
    backend: str | None


def _for_each_axis(framework: Framework, name: str, numbers: Any, dims: int) -> Any:
    if numbers is None:
        return None
    numbers = on_host(framework, name, numbers)
    if numbers.shape not in ((), (dims,)) or numbers.dtype.kind not in "fiu":
        raise ArgumentError(
            f"{name} has shape {numbers.shape} and dtype {numbers.dtype}, "
            f"expected one real number, or one for each of the {dims} axes"
        )
    return (ctypes.c_double * dims)(*np.broadcast_to(numbers, dims).tolist())


class Voxels(Counted):
    name = "points_voxels"
    arrays = ("points", "offsets?", "size", "origin?")
    settings = Numbering
    outputs = ("labels", "counts", "voxel_offsets")

    def results(self, framework: Framework, points: Array, offsets: Array, *rest: Any) -> Any:
        bounds = (math.prod(points.shape[:-2]) + 1,) if offsets is None else offsets.shape
        dtype = rest[-1].index_dtype
        return (points.shape[:-1], dtype), ((None,), dtype), (bounds, "int64")

    def compute(self, framework: Framework, points: Array, *rest: Any) -> Any:
        (offsets, size, origin, settings), call = rest, Call(framework, points)
        if is_captured(framework, points):
            raise CaptureError("counting the voxels synchronises, but the stream is being captured")
        clouds, context = Clouds(call, "points", points, offsets), context_for(settings.backend)
        labels = framework.empty(clouds.row_shape, settings.index_dtype, points)
        counts = framework.empty((clouds.rows,), settings.index_dtype, points)
        voxel_offsets = framework.empty((clouds.count + 1,), "int64", points)
        c.voxels(
            context,
            clouds.struct,
            _for_each_axis(framework, "size", size, clouds.dims),
            _for_each_axis(framework, "origin", origin, clouds.dims),
            call.array("labels", labels, (clouds.rows,)),
            *call.arrays(counts=counts, voxel_offsets=voxel_offsets),
            call.sized_by(c.voxels_workspace_bytes, context, *clouds.sizes, clouds.dims),
        )
        return labels, framework.copy(counts[: int(voxel_offsets[-1])]), voxel_offsets


class Sampling(NamedTuple):
    total: Size | None  # the result's length, if that is known without reading `count`
    index_dtype: str
    backend: str | None


class Farthest(Operation):
    name = "points_farthest"
    arrays = ("points", "offsets?", "count", "start?")
    settings = Sampling
    differentiable = False
    waits = True  # for `count`

    def results(self, framework: Framework, *arguments: Any) -> Results:
        return [((arguments[-1].total,), arguments[-1].index_dtype)]

    def compute(self, framework: Framework, points: Array, *rest: Any) -> Array:
        (offsets, count, start, settings), call = rest, Call(framework, points)
        clouds, context = Clouds(call, "points", points, offsets), context_for(settings.backend)

        def for_each_cloud(name: str, given: Any) -> Array:
            numbers = host_numbers(framework, name, given)
            if numbers.ndim == 1 and numbers.size != clouds.count:
                raise ArgumentError(
                    f"{name} has {numbers.size} numbers, but there are {clouds.count} clouds"
                )
            return np.full(clouds.count, numbers, np.int64)

        same = type(count) is int
        counts = [count] * clouds.count if same else for_each_cloud("count", count).tolist()
        if (least := min(counts, default=0)) < 0:
            raise ArgumentError(
                f"count is {least} for cloud {counts.index(least)}, expected 0 or more"
            )
        if (most := max(counts, default=0)) > clouds.rows:
            raise ArgumentError(f"count is {most}, but there are {clouds.rows} points in all")
        ends = np.fromiter(itertools.accumulate(counts, initial=0), np.int64)
        firsts = np.arange(clouds.count) * (points.shape[1] if clouds.dense else 0)
        if is_abstract(framework, start):  # the library checks its rows
            if start.shape not in ((), firsts.shape) or "int" not in framework.dtype(start):
                raise ArgumentError(
                    f"start has shape {start.shape} and dtype {start.dtype}, expected one whole "
                    f"number, or one for each of the {clouds.count} clouds"
                )
            starts = call.array("start", framework.converted(start, "int64") + firsts)
        elif start is None:
            starts = None
        else:
            rows = for_each_cloud("start", start)
            if (
                clouds.dense
                and most > 0
                and (wrong := rows[(rows < 0) | (rows >= points.shape[1])]).size
            ):
                raise ArgumentError(
                    f"start has row {wrong[0]}, expected 0 to {points.shape[1] - 1}"
                )
            starts = host_descriptor(rows + firsts)
        index = framework.empty((int(ends[-1]),), settings.index_dtype, points)
        c.farthest(
            context,
            clouds.struct,
            host_descriptor(ends),
            starts,
            call.array("index", index),
            _with_workspace(call, context, clouds.sizes, None),
        )
        return index


class Edges(Operation):
    """`[2, edges]`, from a search's rows. The settings are the result's dtype and the back end."""

    arrays = ("index",)

    def compute(self, framework: Framework, index: Array, settings: tuple[str, str | None]) -> Any:
        index = framework.in_memory("index", index)
        (index_dtype, backend), call = settings, Call(framework, index)
        known = context_for(backend), call.array("index", index)
        offsets, total = count_pairs(call, index.shape[0], c.graph_count, *known)
        (edges,) = room.allocate(framework, [((2, total), index_dtype)], index, "ends of edges")
        start, step = framework.pointer(edges), total * np.dtype(index_dtype).itemsize
        ends = (descriptor(x, index_dtype, call.device, (total,)) for x in (start, start + step))
        c.graph_edges(*known, call.array("offsets", offsets), *ends, call.options())
        return edges


KNN, BUILD_INDEX, INDEX_KNN = Knn(), BuildIndex(), IndexKnn()
WITHIN, VOXELS, FARTHEST, EDGES = Within(), Voxels(), Farthest(), Edges()

"""Searching and sampling in clouds. Distances get their derivatives from `grouping.DISTANCE`."""

import itertools
import math
import traceback
from typing import Any, NamedTuple

import numpy as np

from geodet._abi import c
from geodet._abi.contexts import context_for
from geodet._abi.loader import Handle
from geodet._errors import ArgumentError
from geodet._ops import handles
from geodet._ops.call import Call, host_descriptor, host_numbers, is_captured, pointer_to
from geodet._ops.dtypes import as_coordinates, as_index, coordinate_dtype
from geodet._ops.framework import Array, Framework
from geodet._ops.operation import Axes, Backend, Operation, Results, Size, batch_first, count_pairs


def _expect_uncut(name: str, offsets: Array, rows: int) -> None:
    """The library refuses these too, but cannot know when DataParallel is their cause."""
    if offsets.ndim != 1 or offsets.size == 0 or (offsets[0] == 0 and offsets[-1] == rows):
        return
    callers = (frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(None))
    if "torch.nn.parallel.parallel_apply" not in callers:
        return
    raise ArgumentError(
        (
            f"offsets ends at {offsets[-1]}, but {name} has {rows} rows"
            if offsets[0] == 0
            else f"offsets starts at {offsets[0]}, expected a leading 0"
        )
        + ". torch.nn.DataParallel causes this: it cuts the points and the offsets separately, "
        "through the clouds, and does not rebase the offsets. Put them in a "
        "geodet.torch.PointBatch and use geodet.torch.DataParallel, which cuts between clouds"
    )


class Clouds:
    def __init__(self, call: Call, name: str, points: Array, offsets: Any) -> None:
        framework, label = call.framework, f"the offsets of {name}"
        if points.ndim != 2 or points.shape[1] not in (2, 3):
            raise ArgumentError(f"{name} has shape {tuple(points.shape)}, expected [rows, 2 or 3]")
        read, self.rows = call.array(name, as_coordinates(framework, name, points)), points.shape[0]
        if is_captured(framework, offsets):  # the kernels check them
            self.offsets = as_index(framework, offsets)
            bounds = call.array(label, self.offsets)
        else:
            given = [0, self.rows] if offsets is None else offsets
            self.offsets = host_numbers(framework, label, given)
            bounds = host_descriptor(self.offsets)
            if framework.owns(offsets):
                _expect_uncut(name, self.offsets, self.rows)
        self.count: int = max(math.prod(self.offsets.shape) - 1, 0)
        self.sizes = read.dtype, self.count, self.rows  # what the workspace depends on
        self.struct = c.Clouds(pointer_to(read), pointer_to(bounds))


class Search(NamedTuple):
    k: Size
    max_distance: float | None
    include_self: bool
    index_dtype: str
    backend: str | None


class IndexSearch(NamedTuple):
    k: Size
    max_distance: float | None
    include_self: bool
    index_dtype: str


class Knn(Operation):
    name = "points_knn"
    arrays = ("points", "offsets?", "queries?", "query_offsets?")
    settings: Any = Search
    outputs = ("index", "distance")
    differentiable = False

    def results(self, framework: Framework, points: Array, *rest: Any) -> Results:
        _, queries, _, settings = rest
        precision = coordinate_dtype("points", framework.dtype(points))
        shape = (*(points if queries is None else queries).shape[:1], settings.k)
        return (shape, settings.index_dtype), (shape, precision)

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
    if queries is not None and "int" in call.framework.dtype(call.like):
        queries = call.framework.converted(
            as_coordinates(call.framework, "queries", queries), "float64"
        )
    separate = None if queries is None else Clouds(call, "queries", queries, query_offsets)
    limit = math.inf if settings.max_distance is None else settings.max_distance
    return (
        separate and separate.struct,
        call.array("index", index),
        call.array("distance", distance),
        c.KnnOptions.new(max_distance=limit, include_self=settings.include_self),
        call.sized_by(c.point_workspace_bytes, context, *sizes, separate.rows if separate else 0),
    )


class Structure(Handle):
    """The C library's index."""

    def __init__(self, call: Call, points: Array, offsets: Any, backend: str | None) -> None:
        clouds, self.context = Clouds(call, "points", points, offsets), context_for(backend)
        self.sizes, self.offsets = clouds.sizes, clouds.offsets
        arguments = self.context, clouds.struct, call.options()
        super().__init__(c.point_index_create, c.point_index_destroy, *arguments)


class BuildIndex(Operation):
    """Gives a handle for each item of the points' axes before their rows."""

    name = "points_index"
    arrays = ("points", "offsets?")
    differentiable = False
    waits = results_on_host = True

    def results(self, framework: Framework, points: Array, *_: Any) -> Results:
        return [((*points.shape[:-2], 1), "int64")]

    def compute(self, framework: Framework, points: Array, offsets: Any, settings: Backend) -> Any:
        call, batch = Call(framework, points), tuple(points.shape[:-2])
        structures = [
            Structure(
                call,
                points[item],
                offsets[item] if item and offsets is not None else offsets,
                *settings,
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
        axes, settings = (axes[0], None, axes[2], None), Search._make((*settings, None))
        return KNN.batch(framework, size, axes, points, None, queries, None, settings)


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
        index = framework.empty((int(ends[-1]),), settings.index_dtype, points)
        c.farthest(
            context,
            clouds.struct,
            host_descriptor(ends),
            host_descriptor(None if start is None else for_each_cloud("start", start)),
            call.array("index", index),
            call.sized_by(c.point_workspace_bytes, context, *clouds.sizes, 0),
        )
        return index


class Edges(Operation):
    """`[2, edges]`, from a search's rows. The settings are the result's dtype and the back end."""

    arrays = ("index",)

    def compute(self, framework: Framework, index: Array, settings: tuple[str, str | None]) -> Any:
        (index_dtype, backend), call = settings, Call(framework, index)
        known = context_for(backend), call.array("index", index)
        offsets, total = count_pairs(call, index.shape[0], c.graph_count, *known)
        edges = framework.empty((2, total), index_dtype, index)
        arrays = call.arrays(offsets=offsets, query_rows=edges[0], point_rows=edges[1])
        c.graph_edges(*known, *arrays, call.options())
        return edges


KNN, BUILD_INDEX, INDEX_KNN = Knn(), BuildIndex(), IndexKnn()
FARTHEST, EDGES = Farthest(), Edges()

"""Joins of points with polygons, the sizes of polygons, and quadtrees."""

import math
from typing import Any, NamedTuple

import numpy as np

from geodet._abi import c
from geodet._abi.contexts import context_for
from geodet._abi.loader import Handle
from geodet._checks import choose
from geodet._errors import ArgumentError
from geodet._ops import segments
from geodet._ops.call import Call, host_descriptor, host_numbers, pointer_to
from geodet._ops.dtypes import as_coordinates
from geodet._ops.framework import Array, Framework
from geodet._ops.operation import Backend, Operation, Results, count_pairs


def expect_plane(name: str, points: Array) -> None:
    if points.ndim != 2 or points.shape[1] != 2:
        raise ArgumentError(f"{name} has shape {tuple(points.shape)}, expected [rows, 2]")


def plane(call: Call, name: str, points: Array) -> c.Array:
    expect_plane(name, points)
    described: c.Array = call.array(name, as_coordinates(call.framework, name, points))
    return described


class Rings(NamedTuple):
    """Which vertices make which polygon, in int64 on the host."""

    ring_offsets: Array
    polygon_offsets: Array
    backend: str | None

    @property
    def polygons(self) -> int:
        last = self.ring_offsets if self.polygon_offsets is None else self.polygon_offsets
        return max(math.prod(last.shape) - 1, 0)

    def struct(self, call: Call, vertices: Array) -> c.Polygons:
        offsets = map(host_descriptor, (self.ring_offsets, self.polygon_offsets))
        return c.Polygons(*map(pointer_to, (plane(call, "vertices", vertices), *offsets)))


class Holes(Operation):
    name = "polygon_holes"
    arrays = ("vertices", "ring_offsets", "polygon_offsets?")
    outputs: tuple[str, ...] = ("holes",)
    differentiable = False
    waits = True

    def results(self, framework: Framework, vertices: Array, *rings: Any) -> Results:
        return [((len(rings[0]) - 1,), "bool")]

    def launch(self, call: Call, *arguments: Any) -> None:
        *outputs, vertices, ring_offsets, polygon_offsets, (backend,) = arguments
        ring_offsets, polygon_offsets = (
            None if offsets is None else host_numbers(call.framework, "offsets", offsets)
            for offsets in (ring_offsets, polygon_offsets)
        )
        polygons = Rings(ring_offsets, polygon_offsets, backend).struct(call, vertices)
        written = map(call.array, self.outputs, outputs)
        getattr(c, self.name)(context_for(backend), polygons, *written, call.options())


class Measure(Holes):
    name = "polygon_measure"
    outputs = ("areas", "centroids", "boxes")

    def results(self, framework: Framework, vertices: Array, *rings: Any) -> Results:
        polygons = Rings(*rings).polygons
        return [((polygons, *rest), "float64") for rest in ((), (2,), (4,))]

    def with_derivatives(self, framework: Framework, vertices: Array, rings: Rings) -> list[Array]:
        """The library's own sizes, whose derivatives are those of the shoelace formula."""
        arguments = vertices, *rings[:2], Backend(rings.backend)
        sizes = list(self(framework, *arguments))
        if not framework.may_differentiate(vertices):
            return sizes
        holes = HOLES(framework, *arguments)
        again = _shoelace(
            framework, framework.converted(vertices, "float64"), holes, sizes[0], rings
        )
        return list(map(framework.with_derivatives_of, sizes, again))


def _shoelace(
    framework: Framework, vertices: Array, holes: Array, areas: Array, rings: Rings
) -> tuple[Array, ...]:
    xp, (starts, polygon_starts, backend) = framework.xp, rings
    lengths = np.diff(starts)
    numbers = np.repeat(np.arange(len(lengths)), lengths)
    owners = (
        numbers if polygon_starts is None else polygon_starts.searchsorted(numbers, "right") - 1
    )
    following = np.arange(1, len(numbers) + 1)
    following[starts[1:][lengths > 0] - 1] = starts[:-1][lengths > 0]
    ring, polygon, after, first = (
        framework.upload(rows, holes) for rows in (numbers, owners, following, starts[numbers])
    )
    by_polygon = segments.Settings(rings.polygons, "sum", False, backend)
    low, high = (
        segments.EXTREME(framework, vertices, polygon, by_polygon._replace(operation=extreme))[0]
        for extreme in ("min", "max")
    )
    origins = framework.constant(vertices)[first]
    u = vertices - origins
    v = u[after]
    crosses = u[:, 0] * v[:, 1] - v[:, 0] * u[:, 1]
    by_ring = by_polygon._replace(segments=len(lengths))
    clockwise = segments.REDUCE(framework, framework.constant(crosses), ring, by_ring) < 0
    crosses = xp.where((clockwise == holes)[ring], crosses, -crosses)
    twice_areas = segments.REDUCE(framework, crosses, polygon, by_polygon)[:, None]
    arms = (u + v) / 3 + (origins - framework.constant(low)[polygon])
    moments = segments.REDUCE(framework, arms * crosses[:, None], polygon, by_polygon)
    solid = areas[:, None] != 0
    centroids = xp.where(solid, moments / xp.where(solid, twice_areas, 1), (low + high) / 2)
    return twice_areas[:, 0] / 2, centroids, xp.concatenate([low, high], 1)


def polygon_index(call: Call, vertices: Array, rings: Rings, grow: Array) -> Handle:
    arguments = rings.struct(call, vertices), host_descriptor(grow), call.options()
    context = context_for(rings.backend)
    return Handle(c.polygon_index_create, c.polygon_index_destroy, context, *arguments)


class Question(NamedTuple):
    structure: Handle
    predicate: str
    index_dtype: str = "int64"

    def about(self, call: Call, points: Array) -> tuple[Any, ...]:
        """The first arguments of each C function."""
        predicate = choose("predicate", self.predicate, c.PREDICATE)
        return self.structure, plane(call, "points", points), predicate


class Count(Operation):
    arrays = ("points",)

    def compute(self, framework: Framework, points: Array, question: Question) -> int:
        call = Call(framework, points)
        return count_pairs(call, len(points), c.polygon_count, *question.about(call, points))[1]


class Join(Operation):
    arrays = ("points",)
    outputs = ("point_rows", "polygon_rows")

    def compute(self, framework: Framework, points: Array, question: Question) -> Any:
        call = Call(framework, points)
        first = question.about(call, points)
        offsets, total = count_pairs(call, len(points), c.polygon_count, *first)
        pairs = tuple(framework.empty((total,), question.index_dtype, points) for _ in self.outputs)
        arrays = map(call.array, ("offsets", *self.outputs), (offsets, *pairs))
        c.polygon_pairs(*first, *arrays, call.options())
        return pairs


class Label(Operation):
    arrays = ("points",)

    def results(self, framework: Framework, points: Array, question: Question) -> Results:
        return [(points.shape[:1], question.index_dtype)]

    def launch(self, call: Call, labels: Array, points: Array, question: Question) -> None:
        c.polygon_label(*question.about(call, points), call.array("labels", labels), call.options())


def quadtree(call: Call, leaf_size: int, backend: str | None) -> Handle:
    arguments = context_for(backend), plane(call, "points", call.like), leaf_size, call.options()
    return Handle(c.quadtree_create, c.quadtree_destroy, *arguments)


def quadtree_of_leaves(call: Call, backend: str | None) -> Handle:
    arguments = context_for(backend), call.array("leaves", call.like), call.options()
    return Handle(c.quadtree_create_from_leaves, c.quadtree_destroy, *arguments)


def leaves_of(call: Call, tree: Handle) -> Array:
    leaves = c.Array()
    c.quadtree_leaves(tree, leaves)
    return call.copy_of(leaves, "float64")


class Tiles(NamedTuple):
    tree: Handle
    margin: float
    index_dtype: str


class LabelTiles(Operation):
    arrays = ("points",)
    outputs = ("labels", "interior")

    def results(self, framework: Framework, points: Array, tiles: Tiles) -> Results:
        return (points.shape[:1], tiles.index_dtype), (points.shape[:1], "bool")

    def launch(self, call: Call, labels: Array, interior: Array, points: Array, tiles: Any) -> None:
        written = call.arrays(labels=labels, interior=interior)
        read = plane(call, "points", points)
        c.quadtree_label(tiles.tree, read, tiles.margin, *written, call.options())


HOLES, MEASURE, COUNT, JOIN = Holes(), Measure(), Count(), Join()
LABEL, LABEL_TILES = Label(), LabelTiles()

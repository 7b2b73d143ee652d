"""Polygons as callers give them, and their sizes."""

from typing import Any, NamedTuple

from geodet._abi.loader import HOST
from geodet._errors import ArgumentError
from geodet._frameworks.choice import adopt, framework_of, in_memory
from geodet._frameworks.entry import eager_entry
from geodet._ops.call import Call, host_numbers
from geodet._ops.dtypes import coordinate_dtype
from geodet._ops.framework import Array
from geodet._ops.polygons import MEASURE, Rings, expect_plane, plane
from geodet.polygons._shapely import from_shapely, is_shapely


class Measures(NamedTuple):
    """In float64. A polygon with no ring has area 0, and NaN for the rest."""

    areas: Array
    centroids: Array
    boxes: Array
    """Least x, least y, greatest x and greatest y."""


def read_polygons(
    vertices: Any, ring_offsets: Any, polygon_offsets: Any, backend: str | None, like: Array = None
) -> tuple[Array, Rings]:
    """Vertices on the host move to the device of `like`."""
    if is_shapely(vertices):
        if ring_offsets is not None or polygon_offsets is not None:
            raise ArgumentError("offsets were given with Shapely geometries, expected none")
        vertices, ring_offsets, polygon_offsets = from_shapely(vertices)
    if ring_offsets is None:
        raise ArgumentError("ring_offsets is None, expected [rings + 1] numbers with vertices")
    framework, (vertices,) = adopt(vertices=vertices)
    expect_plane("vertices", vertices)
    if like is not None and framework.device(vertices) == HOST:
        beside = Call(*in_memory("like", like))
        if beside.framework is not framework:
            read = plane(
                Call(framework, vertices), "vertices", framework.in_memory("vertices", vertices)
            )
            vertices = beside.copy_of(read, coordinate_dtype("vertices", framework.dtype(vertices)))
        elif beside.device != HOST:
            vertices = framework.moved(vertices, like)
    ring_offsets = host_numbers(framework_of(ring_offsets), "ring_offsets", ring_offsets)
    if polygon_offsets is not None:
        polygon_offsets = host_numbers(
            framework_of(polygon_offsets), "polygon_offsets", polygon_offsets
        )
    return vertices, Rings(ring_offsets, polygon_offsets, backend)


@eager_entry
def measure(
    vertices: Any,
    ring_offsets: Any = None,
    polygon_offsets: Any = None,
    *,
    backend: str | None = None,
) -> Measures:
    """The polygons' areas, centroids `[polygons, 2]` and boxes `[polygons, 4]`.

    Holes are found by nesting, so rings may come in any order and wind either way. All three
    have gradients by the vertices.
    """
    vertices, rings = read_polygons(vertices, ring_offsets, polygon_offsets, backend)
    return Measures(*MEASURE.with_derivatives(framework_of(vertices), vertices, rings))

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
    """The result of `measure`, in float64.

    A polygon with no vertex has area 0, and NaN for the rest.

    Args:
        areas: `[polygons]`.
        centroids: `[polygons, 2]`.
        boxes: `[polygons, 4]`: the least x and y, and then the greatest.
    """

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
    """Gives the polygons' areas, centroids and boxes, as `Measures`.

    A ring is a hole if an odd number of its polygon's other rings enclose it, whatever their order
    and winding. If a ring crosses itself, its opposite lobes cancel, as in Shapely. All three
    results have derivatives by the vertices.

    Args:
        vertices: `[n, 2]`. Shapely or GeoPandas polygons can stand for these and both offsets.
        ring_offsets: A leading 0, and the end of each ring's vertices.
        polygon_offsets: A leading 0, and the end of each polygon's rings. By default each ring is a
            polygon.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    vertices, rings = read_polygons(vertices, ring_offsets, polygon_offsets, backend)
    return Measures(*MEASURE.with_derivatives(framework_of(vertices), vertices, rings))

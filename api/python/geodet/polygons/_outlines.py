"""Polygons as the C library takes them, and their sizes."""

import struct
from typing import Any, NamedTuple

import numpy as np

from geodet._arrays import Array, is_tensor
from geodet._context import Context, context_for
from geodet._errors import ArgumentError
from geodet._library import HOST, address, check, declare
from geodet._pairs import Place
from geodet.points._clouds import host_numbers, pack_numbers
from geodet.polygons._plane import Plane
from geodet.polygons._shapely import from_shapely, is_shapely

_measure = declare("geodet_polygon_measure", "pppppp")
_holes = declare("geodet_polygon_holes", "pppp")


class Measures(NamedTuple):
    """In float64. A polygon with no ring has area 0, and NaN for the rest."""

    areas: Array
    centroids: Array
    boxes: Array
    """Least x, least y, greatest x and greatest y."""


class Outlines:
    """It keeps alive all that `packed` points to.

    Vertices on the host move to the device of `beside`. With `own`, they are always a copy.
    """

    def __init__(
        self,
        vertices: Any,
        ring_offsets: Any,
        polygon_offsets: Any,
        beside: Place | None = None,
        *,
        own: bool = False,
    ) -> None:
        if is_shapely(vertices):
            if ring_offsets is not None or polygon_offsets is not None:
                raise ArgumentError("offsets were given with Shapely geometries, expected none")
            vertices, ring_offsets, polygon_offsets = from_shapely(vertices)
        if ring_offsets is None:
            raise ArgumentError("ring_offsets is None, expected [rings + 1] numbers with vertices")
        plane = Plane("vertices", vertices)
        self._learned = None
        if is_tensor(vertices):
            from geodet._tensors import has_derivatives

            self._learned = vertices.clone() if has_derivatives(vertices) else None
        place = beside if beside and plane.place.device == HOST else plane.place
        self.vertices = (
            plane.copied_to(place) if own or place.device != plane.place.device else plane
        )
        self._offsets = [host_numbers("ring_offsets", ring_offsets)]
        if polygon_offsets is not None:
            self._offsets.append(host_numbers("polygon_offsets", polygon_offsets))
        self.count: int = max(self._offsets[-1].size - 1, 0)
        self._parts = [self.vertices.packed, *map(pack_numbers, self._offsets)]
        self.packed = struct.pack("PPP", *[*map(address, self._parts), 0][:3])

    def growth(self, grow: Any) -> Array:
        """As float64 on the host, with one number for each polygon."""
        if is_tensor(grow):
            grow = grow.detach().cpu().double().numpy()
        elif hasattr(grow, "__cuda_array_interface__"):
            grow = grow.get()
        grow = np.asarray(grow)
        if grow.dtype.kind not in "fiu" or grow.shape not in ((), (self.count,)):
            raise ArgumentError(
                f"grow has shape {grow.shape} and dtype {grow.dtype}, expected one real number, "
                f"or one for each of the {self.count} polygons"
            )
        return np.full(self.count, grow, np.float64)

    def measure(self, context: Context, backend: str | None) -> Measures:
        place = self.vertices.place
        shapes = (self.count,), (self.count, 2), (self.count, 4)
        results = Measures(*(place.empty(shape, "float64") for shape in shapes))
        check(_measure(context.handle, self.packed, *map(place.describe, results), place.call()))
        if self._learned is None:
            return results
        from geodet.torch._polygon_derivatives import with_derivatives

        holes = place.empty((len(self._offsets[0]) - 1,), "bool")
        check(_holes(context.handle, self.packed, place.describe(holes), place.call()))
        return Measures(*with_derivatives(results, self._learned, holes, backend, *self._offsets))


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
    return Outlines(vertices, ring_offsets, polygon_offsets).measure(context_for(backend), backend)

"""From Shapely's geometries to GeoArrow's layout."""

import sys
from typing import Any, NamedTuple

import numpy as np

from geodet._errors import ArgumentError
from geodet._ops.framework import Array


class Layout(NamedTuple):
    """Polygons as the three arrays that the other functions take.

    Args:
        vertices: `[n, 2]`.
        ring_offsets: A leading 0, and the end of each ring's vertices.
        polygon_offsets: A leading 0, and the end of each polygon's rings.
    """

    vertices: Array
    ring_offsets: Array
    polygon_offsets: Array


def _is_geopandas(value: Any) -> bool:
    geopandas = sys.modules.get("geopandas")
    return geopandas is not None and isinstance(value, geopandas.GeoSeries | geopandas.GeoDataFrame)


def _active_geometry(table: Any) -> Array:
    try:
        return np.array(table.geometry, object)
    except AttributeError:
        raise ArgumentError(
            "the GeoDataFrame has no active geometry column, expected one from set_geometry"
        ) from None


def _holds_geometries(rows: Any) -> bool:
    """An array of objects may also hold plain coordinates."""
    return is_shapely(rows) and np.ndim(rows) == 1 and any(map(is_shapely, rows))


def plain_points(points: Any) -> Array:
    """Shapely's or GeoPandas' points as `[rows, 2]`. Anything else stays as it is."""
    if not (_is_geopandas(points) or _holds_geometries(points)):
        return points
    import shapely

    geometries = _active_geometry(points) if _is_geopandas(points) else np.array(points, object)
    present = shapely.is_geometry(geometries) & ~shapely.is_empty(geometries)
    others = present & (shapely.get_type_id(geometries) != shapely.GeometryType.POINT)
    for number in np.flatnonzero(others):
        kind = type(geometries[number]).__name__
        raise ArgumentError(f"points has a {kind} in row {number}, expected a Point")
    coordinates = np.full((len(geometries), 2), np.nan)
    coordinates[present] = shapely.get_coordinates(geometries)
    return coordinates


def is_shapely(value: Any) -> bool:
    """Without importing Shapely: a caller who has a geometry has done so."""
    shapely = sys.modules.get("shapely")
    if shapely is None or isinstance(value, shapely.Geometry):
        return shapely is not None
    if isinstance(value, list | tuple):
        return not value or any(isinstance(item, shapely.Geometry) for item in value)
    return _is_geopandas(value) or getattr(getattr(value, "dtype", None), "kind", None) == "O"


def _offsets(counts: Array) -> Array:
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(counts, dtype=np.int64)])


def _polygons_in(collection: Any) -> Any:
    """As one geometry. The members may overlap, where the even-odd rule would leave a gap."""
    import shapely

    parts = shapely.get_parts(collection)
    while (shapely.get_type_id(parts) > shapely.GeometryType.POLYGON).any():
        parts = shapely.get_parts(parts)
    parts = parts[shapely.get_type_id(parts) == shapely.GeometryType.POLYGON]
    whole = shapely.MultiPolygon(list(parts))
    return (
        shapely.union_all(parts) if not whole.is_valid and all(shapely.is_valid(parts)) else whole
    )


def from_shapely(geometries: Any) -> Layout:
    """Converts each Polygon, MultiPolygon or GeometryCollection to one polygon of a `Layout`.

    An empty geometry, or None, becomes a polygon with no ring, so that the others keep their
    numbers. A z coordinate is dropped, and so are a collection's lines and points.

    Args:
        geometries: One geometry, a sequence of them, a GeoSeries or a GeoDataFrame.
    """
    import shapely

    if _is_geopandas(geometries):
        geometries = _active_geometry(geometries)
    geometries = np.atleast_1d(np.array(geometries, object))
    if geometries.ndim != 1:
        raise ArgumentError(f"geometries has shape {geometries.shape}, expected [polygons]")
    usable = shapely.is_valid_input(geometries)
    if usable.all():
        kinds = shapely.GeometryType
        for number in np.flatnonzero(shapely.get_type_id(geometries) == kinds.GEOMETRYCOLLECTION):
            geometries[number] = _polygons_in(geometries[number])
        accepted = [kinds.POLYGON, kinds.MULTIPOLYGON, kinds.MISSING]
        usable = np.isin(shapely.get_type_id(geometries), accepted) | shapely.is_empty(geometries)
    for number in np.flatnonzero(~usable):
        kind = type(geometries[number]).__name__
        raise ArgumentError(f"geometry {number} is a {kind}, expected a Polygon or MultiPolygon")
    parts, owner_of_part = shapely.get_parts(geometries, return_index=True)
    rings, part_of_ring = shapely.get_rings(parts, return_index=True)
    lengths = shapely.get_num_coordinates(rings)
    owners = owner_of_part[part_of_ring[lengths > 0]]
    return Layout(
        shapely.get_coordinates(rings),
        _offsets(lengths[lengths > 0]),
        _offsets(np.bincount(owners, minlength=len(geometries))),
    )

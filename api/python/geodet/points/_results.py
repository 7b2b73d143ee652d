"""From what a search's operation gives to what the caller gets."""

from typing import Any

from geodet._ops import segments
from geodet._ops.distances import DISTANCE, Measure
from geodet._ops.framework import Array, Framework


def flat(rows: Array) -> Array:
    """A dense batch as clouds end to end."""
    return rows if rows.ndim == 2 else rows.reshape(rows.shape[0] * rows.shape[1], rows.shape[2])


def in_own_cloud(index: Array, points: Array) -> Array:
    """Rows that count through a dense batch, none of them missing, as rows of their clouds."""
    return index % max(points.shape[1], 1) if points.ndim == 3 else index


def _coordinates(
    framework: Framework, points: Array, queries: Array, distance: Array
) -> list[Array]:
    """Both, as a derivative of the distances takes them; or none, if there is to be none."""
    both = points, points if queries is None else queries
    if not (framework.may_differentiate(both[0]) or framework.may_differentiate(both[1])):
        return []
    return [flat(framework.converted(rows, framework.dtype(distance))) for rows in both]


def neighbours(
    framework: Framework, found: Any, points: Array, queries: Array, measure: Measure
) -> tuple[Array, Array]:
    """The rows and distances of a search for k."""
    index, distance = found
    if coordinates := _coordinates(framework, points, queries, distance):
        linked = DISTANCE(framework, flat(distance), flat(index), *coordinates, measure)
        distance = linked if index.ndim == 2 else linked.reshape(index.shape)
    if index.ndim == 3:
        starts = framework.arange(index.shape[0], framework.dtype(index), index) * points.shape[1]
        index = (index - starts[:, None, None]).clip(-1, None)
    return index, distance


def pairs(
    framework: Framework, found: Any, points: Array, queries: Array, measure: Measure
) -> tuple[Array, Array, Array]:
    """Those of a search within a radius. For a derivative, each pair is a query of its own."""
    row_offsets, index, distance = found
    if coordinates := _coordinates(framework, points, queries, distance):
        rows, asking = coordinates
        by_query = segments.Settings(asking.shape[0], "sum", False, measure.backend, index.shape[0])
        asking = segments.SPREAD(framework, asking, row_offsets, None, by_query)
        distance = DISTANCE(framework, distance[:, None], index[:, None], rows, asking, measure)
        distance = distance[:, 0]
    return row_offsets, in_own_cloud(index, points), distance

"""Gathering and combining the features of neighbours."""

from typing import Any

from geodet._errors import ArgumentError
from geodet._frameworks.choice import adopt
from geodet._frameworks.entry import entry
from geodet._ops.dtypes import as_index, coordinate_dtype, working_dtype
from geodet._ops.framework import Array, Framework
from geodet._ops.grouping import AGGREGATE, GROUP, SUBTRACT, WEIGHTS, Aggregation
from geodet._ops.operation import Backend
from geodet.points._search import knn


def _promoted(framework: Framework, **arrays: Array) -> str:
    """The narrowest dtype that holds all of theirs."""
    dtypes = {name: framework.dtype(array) for name, array in arrays.items() if array is not None}
    first, *others = set(dtypes.values())
    return max(working_dtype(*named, "real") for named in dtypes.items()) if others else first


def _expect_given(**arrays: Array) -> None:
    for name, array in arrays.items():
        if array is None:
            raise ArgumentError(f"{name} is None, expected an array")


@entry
def group(
    features: Array,
    index: Array,
    *,
    points: Array = None,
    queries: Array = None,
    backend: str | None = None,
) -> Array:
    """Gathers the neighbours' features, as `[m, k, c]`.

    A missing neighbour gives zeros, and has no gradient.

    Args:
        features: `[rows, c]`, with c channels for each point.
        index: `[m, k]`: the rows of k neighbours for each of m queries, or -1 for a missing one.
        points: `[rows, 2]` or `[rows, 3]`. If they are given, each neighbour's position relative to
            its query comes first, as more channels.
        queries: The m queries' positions. By default they are the points.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    _expect_given(index=index)
    framework, (features, index, points, queries) = adopt(
        features=features, index=index, points=points, queries=queries
    )
    if points is not None:
        given = {"points": points, "queries": points if queries is None else queries}
        dtype = max(coordinate_dtype(name, framework.dtype(array)) for name, array in given.items())
        points = framework.converted(points, dtype)
        queries = points if queries is None else framework.converted(queries, dtype)
    elif queries is not None:
        raise ArgumentError("queries were given without points")
    return GROUP(framework, as_index(framework, index), features, points, queries, Backend(backend))


@entry
def subtract(centres: Array, features: Array, index: Array, *, backend: str | None = None) -> Array:
    """Gives `centres[i] - features[index[i, j]]`, as `[m, k, c]`.

    A missing neighbour gives zeros, and has no gradient.

    Args:
        centres: `[m, c]`: the queries' own features.
        features: `[rows, c]`, with c channels for each point.
        index: `[m, k]`: the rows of k neighbours for each of m queries, or -1 for a missing one.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    _expect_given(index=index, centres=centres)
    framework, (features, index, centres) = adopt(features=features, index=index, centres=centres)
    dtype = _promoted(framework, features=features, centres=centres)
    both = framework.converted(features, dtype), framework.converted(centres, dtype)
    return SUBTRACT(framework, as_index(framework, index), *both, Backend(backend))


@entry
def aggregate(
    features: Array,
    weights: Array,
    index: Array,
    *,
    positions: Array = None,
    backend: str | None = None,
) -> Array:
    """Sums `(features[index[i, j]] + positions[i, j]) * weights[i, j]` over j, as `[m, c]`.

    A missing neighbour is left out.

    Args:
        features: `[rows, c]`, with c channels for each point.
        weights: `[m, k]`, or `[m, k, w]` where w divides c and channel n takes weight `n % w`.
        index: `[m, k]`: the rows of k neighbours for each of m queries, or -1 for a missing one.
        positions: `[m, k, c]`, such as an encoding of each neighbour's position, or None.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    _expect_given(index=index, weights=weights)
    framework, (features, index, weights, positions) = adopt(
        features=features, index=index, weights=weights, positions=positions
    )
    weight_dtype = _promoted(framework, features=features, weights=weights, positions=positions)
    dtype = _promoted(framework, features=features, positions=positions)
    dtype = weight_dtype if weight_dtype == "float64" else dtype
    arrays = map(framework.converted, (features, weights, positions), (dtype, weight_dtype, dtype))
    settings = Aggregation("result", backend)
    return AGGREGATE(framework, as_index(framework, index), *arrays, None, settings)


def _expect_one_row_a_point(features: Array, points: Array) -> None:
    _expect_given(features=features, points=points)
    if len(features) != len(points):
        raise ArgumentError(
            f"features has {len(features)} rows, but there are {len(points)} points"
        )


def query_and_group(
    features: Array,
    points: Array,
    k: int,
    *,
    offsets: Any = None,
    queries: Array = None,
    query_offsets: Any = None,
    max_distance: float | None = None,
    relative: bool = True,
    backend: str | None = None,
) -> tuple[Array, Array]:
    """Finds each query's k nearest points, and gathers their features.

    It returns the features, `[m, k, channels]`, and the neighbours' rows, `[m, k]`.

    Args:
        features: `[rows, c]`, with c channels for each point.
        points: `[rows, dimensions]`, with the clouds end to end.
        k: The number of neighbours of each query.
        offsets: A leading 0, and the end of each cloud's rows. By default there is one cloud.
        queries: Where to search from, in the points' precision and on their device, or as a list.
            By default they are the points themselves.
        query_offsets: Offsets that divide the queries among the same clouds.
        max_distance: Keeps only neighbours that are nearer than this.
        relative: Whether each neighbour's position relative to its query comes first.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    _expect_one_row_a_point(features, points)
    index, _ = knn(
        points,
        k,
        offsets=offsets,
        queries=queries,
        query_offsets=query_offsets,
        max_distance=max_distance,
        backend=backend,
    )
    if not relative:
        points = queries = None
    return group(features, index, points=points, queries=queries, backend=backend), index


@entry
def _interpolation_weights(features: Array, distance: Array, backend: str | None) -> Array:
    """In the features' working precision, so that the points' precision does not widen them."""
    framework, (features, distance) = adopt(features=features, points=distance)
    dtype = working_dtype("features", framework.dtype(features), "real")
    return framework.converted(WEIGHTS(framework, distance, Backend(backend)), dtype)


def interpolate(
    features: Array,
    points: Array,
    queries: Array,
    *,
    offsets: Any = None,
    query_offsets: Any = None,
    k: int = 3,
    backend: str | None = None,
) -> Array:
    """Carries features from the points to the queries, as `[m, c]`.

    Each query gets the mean over its k nearest points, weighted by 1 / (distance + 1e-8). A query
    with no neighbour gets zeros.

    Args:
        features: `[rows, c]`, with c channels for each point.
        points: `[rows, dimensions]`, with the clouds end to end.
        queries: `[m, dimensions]`: where the features are wanted.
        offsets: A leading 0, and the end of each cloud's rows. By default there is one cloud.
        query_offsets: Offsets that divide the queries among the same clouds.
        k: The number of neighbours of each query.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    _expect_one_row_a_point(features, points)
    index, distance = knn(
        points,
        k,
        offsets=offsets,
        queries=queries,
        query_offsets=query_offsets,
        index_dtype="int32",
        backend=backend,
    )
    weights = _interpolation_weights(features, distance, backend)
    return aggregate(features, weights, index, backend=backend)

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
    """The features `[rows, c]` of the neighbours in `index` `[m, k]`, as `[m, k, c]`.

    With `points`, each neighbour's coordinates less its query's come first, as 2 or 3 more
    channels. The queries default to the points. Row -1 gives zeros and no gradient.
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
    """`centres[i] - features[index[i, j]]`, as `[m, k, c]`. Row -1 gives zeros and no gradient."""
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
    """The sum over j of `(features[index[i, j]] + positions[i, j]) * weights[i, j]`, as `[m, c]`.

    `weights` is `[m, k]`, or `[m, k, w]` where w divides c and channel n takes weight `n % w`.
    Row -1 is left out.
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
    """`knn` and then `group`, with coordinates if `relative`. Gives the groups and the index."""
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
    """Features `[m, c]` at the queries: a mean over the k nearest, weighted by 1 / (d + 1e-8).

    A query with no neighbour gets zeros.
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

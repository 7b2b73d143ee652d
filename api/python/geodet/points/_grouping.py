"""Gathering and combining the features of neighbours."""

from typing import Any

from geodet._arrays import Array, adopt, is_tensor
from geodet._errors import ArgumentError
from geodet.points import _kernels
from geodet.points._search import knn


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
    if is_tensor(features):
        import geodet.torch._grouping_ops as operators

        return operators.group(index, features, points, queries, backend)
    framework, (features, index, points, queries) = adopt(
        features=features, index=index, points=points, queries=queries
    )
    index, features, points, queries = _kernels.for_group(
        framework, index, features, points, queries
    )
    return _kernels.group(framework, index, features, points, queries, backend)


def subtract(centres: Array, features: Array, index: Array, *, backend: str | None = None) -> Array:
    """`centres[i] - features[index[i, j]]`, as `[m, k, c]`. Row -1 gives zeros and no gradient."""
    if is_tensor(features):
        import geodet.torch._grouping_ops as operators

        return operators.subtract(index, features, centres, backend)
    framework, (features, index, centres) = adopt(features=features, index=index, centres=centres)
    index, features, centres = _kernels.for_subtract(framework, index, features, centres)
    return _kernels.subtract(framework, index, features, centres, backend)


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
    if is_tensor(features):
        import geodet.torch._grouping_ops as operators

        return operators.aggregate(index, features, weights, positions, backend)
    framework, (features, index, weights, positions) = adopt(
        features=features, index=index, weights=weights, positions=positions
    )
    index, features, weights, positions = _kernels.for_aggregate(
        framework, index, features, weights, positions
    )
    return _kernels.aggregate(
        framework, index, features, weights, positions, None, "result", backend
    )


def _expect_one_row_a_point(features: Array, points: Array) -> None:
    if features is None or points is None:
        name = "features" if features is None else "points"
        raise ArgumentError(f"{name} is None, expected an array")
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
    if is_tensor(features):
        import geodet.torch._grouping_ops as operators

        weights = operators.interpolation_weights(distance, features, backend)
    else:
        framework, (features, distance) = adopt(features=features, points=distance)
        weights = _kernels.interpolation_weights(framework, distance, backend)
        weights = _kernels.weights_for(framework, features, weights)
    return aggregate(features, weights, index, backend=backend)

"""The calls of geodet/grouping.h, for any framework. Each takes the index first."""

import struct

from geodet._arrays import Array, Framework, as_index, coordinate_dtype, working_dtype
from geodet._context import context_for
from geodet._errors import ArgumentError
from geodet._library import address, check, declare
from geodet._operands import Operands

_group = declare("geodet_group", "ppppppp")
_subtract = declare("geodet_subtract", "pppppp")
_aggregate = declare("geodet_aggregate", "pppp")
_aggregate_gradient = declare("geodet_aggregate_gradient", "pppppp")
_interpolation_weights = declare("geodet_interpolation_weights", "pppp")
_AGGREGATION = struct.Struct("PPPP")


def _converted(framework: Framework, array: Array, dtype: str) -> Array:
    same = array is None or framework.dtype(array) == dtype
    return array if same else framework.contiguous(array, dtype)


def _promoted(framework: Framework, **arrays: Array) -> str:
    """The narrowest dtype that holds all of theirs."""
    dtypes = {name: framework.dtype(it) for name, it in arrays.items() if it is not None}
    widest = max(working_dtype(name, dtype, "real") for name, dtype in dtypes.items())
    first, *others = set(dtypes.values())
    return widest if others else first


def for_group(
    framework: Framework, index: Array, features: Array, points: Array, queries: Array
) -> tuple[Array, ...]:
    """These three give a kernel's arrays, in dtypes that it takes."""
    index = as_index(framework, index)
    if points is None:
        if queries is not None:
            raise ArgumentError("queries were given without points")
        return index, features, None, None
    given = {"points": points, "queries": points if queries is None else queries}
    dtype = max(coordinate_dtype(name, framework.dtype(array)) for name, array in given.items())
    points = _converted(framework, points, dtype)
    queries = points if queries is None else _converted(framework, queries, dtype)
    return index, features, points, queries


def for_subtract(
    framework: Framework, index: Array, features: Array, centres: Array
) -> tuple[Array, ...]:
    index = as_index(framework, index)
    if centres is None:
        raise ArgumentError("centres is None, expected an array")
    if centres.dtype == features.dtype:
        return index, features, centres
    dtype = _promoted(framework, features=features, centres=centres)
    return index, _converted(framework, features, dtype), _converted(framework, centres, dtype)


def for_aggregate(
    framework: Framework, index: Array, features: Array, weights: Array, positions: Array
) -> tuple[Array, ...]:
    index = as_index(framework, index)
    if weights is None:
        raise ArgumentError("weights is None, expected an array")
    if weights.dtype == features.dtype and (positions is None or positions.dtype == features.dtype):
        return index, features, weights, positions
    dtype = _promoted(framework, features=features, positions=positions)
    weight_dtype = _promoted(framework, features=features, weights=weights, positions=positions)
    if weight_dtype == "float64":
        dtype = weight_dtype
    return (
        index,
        _converted(framework, features, dtype),
        _converted(framework, weights, weight_dtype),
        _converted(framework, positions, dtype),
    )


def edge_shape(index: Array, features: Array, points: Array = None) -> tuple[int, int, int]:
    """`[queries, k, channels]`, where the channels include any coordinates."""
    if index is None or index.ndim != 2:
        found = "is None" if index is None else f"has shape {tuple(index.shape)}"
        raise ArgumentError(f"index {found}, expected [queries, k]")
    if features.ndim != 2:
        raise ArgumentError(
            f"features has shape {tuple(features.shape)}, expected [rows, channels]"
        )
    if points is not None and (points.ndim != 2 or points.shape[1] not in (2, 3)):
        raise ArgumentError(f"points has shape {tuple(points.shape)}, expected [rows, 2 or 3]")
    queries, k = index.shape
    return queries, k, features.shape[1] + (0 if points is None else points.shape[1])


def group(
    framework: Framework,
    index: Array,
    features: Array,
    points: Array,
    queries: Array,
    backend: str | None,
) -> Array:
    shape = edge_shape(index, features, points)
    it = Operands(framework, features)
    inputs = (
        it.read("index", index),
        it.read("features", features),
        it.read("points", points),
        it.read("queries", queries),
    )
    grouped, output = it.write(shape, framework.dtype(features))
    check(_group(context_for(backend).handle, *inputs, output, it.call()))
    return grouped


def subtract(
    framework: Framework, index: Array, features: Array, centres: Array, backend: str | None
) -> Array:
    shape = edge_shape(index, features)
    it = Operands(framework, features)
    inputs = it.read("index", index), it.read("centres", centres), it.read("features", features)
    differences, output = it.write(shape, framework.dtype(features))
    check(_subtract(context_for(backend).handle, *inputs, output, it.call()))
    return differences


def aggregation_output(
    framework: Framework, wanted: str, index: Array, features: Array, weights: Array
) -> tuple[tuple[int, ...], str]:
    """The shape and dtype of the "result", or of the gradient of the "values" or "weights"."""
    shape = edge_shape(index, features)
    if wanted == "weights":
        return weights.shape, framework.dtype(weights)
    return (shape if wanted == "values" else shape[::2]), framework.dtype(features)


def aggregate(
    framework: Framework,
    index: Array,
    features: Array,
    weights: Array,
    positions: Array,
    gradient: Array,
    wanted: str,
    backend: str | None,
) -> Array:
    """The result, or from the result's `gradient` one of the two others."""
    it = Operands(framework, features)
    parts = (
        it.read("index", index),
        it.read("features", features),
        it.read("positions", positions),
        it.read("weights", weights),
    )
    terms = _AGGREGATION.pack(*[0 if part is None else address(part) for part in parts])
    result, output = it.write(*aggregation_output(framework, wanted, index, features, weights))
    context = context_for(backend).handle
    if wanted == "result":
        check(_aggregate(context, terms, output, it.call()))
    else:
        outputs = (None, output) if wanted == "weights" else (output, None)
        source = it.read("gradient", gradient)
        check(_aggregate_gradient(context, terms, source, *outputs, it.call()))
    return result


def interpolation_weights(framework: Framework, distance: Array, backend: str | None) -> Array:
    it = Operands(framework, distance)
    source = it.read("distance", distance)
    weights, output = it.write(distance.shape, framework.dtype(distance))
    check(_interpolation_weights(context_for(backend).handle, source, output, it.call()))
    return weights


def weights_for(framework: Framework, features: Array, weights: Array) -> Array:
    """In the features' working precision, so that the points' precision does not widen them."""
    dtype = working_dtype("features", framework.dtype(features), "real")
    return _converted(framework, weights, dtype)

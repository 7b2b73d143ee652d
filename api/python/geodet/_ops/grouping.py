"""Gathering and combining the features of neighbours. The library does every sum."""

from typing import Any, NamedTuple

from geodet._abi import c
from geodet._abi.contexts import context_for
from geodet._errors import ArgumentError
from geodet._ops import segments
from geodet._ops.call import Call, pointer_to
from geodet._ops.framework import Array, Framework
from geodet._ops.operation import Backend, Gradients, Operation, Results, Saved


class Aggregation(NamedTuple):
    wanted: str
    backend: str | None


def _edge_shape(index: Array, features: Array, points: Array = None) -> tuple[int, int, int]:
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


def _sum_by_row(framework: Framework, saved: Saved, edges: Array, of: str) -> Array:
    """For each row of the array that is named."""
    settings = segments.Settings(saved.shapes[of][0], "sum", True, saved.settings.backend)
    return segments.REDUCE(framework, edges, saved.index, settings)


def _sum_by_query(framework: Framework, saved: Saved, edges: Array, index: Array, sign: int) -> Any:
    """Over the neighbours that exist. As the weights of one constant row, they need no sort."""
    queries, _, channels = edges.shape
    if channels == 0:
        return framework.empty((queries, 0), framework.dtype(edges), edges)
    row = framework.xp.full_like(
        framework.empty((1, channels), framework.dtype(edges), edges), sign
    )
    settings = Aggregation("result", saved.settings.backend)
    return AGGREGATE(framework, index.clip(None, 0), row, edges, None, None, settings)


class Group(Operation):
    """Linear in the features, the points and the queries together."""

    name = "group"
    arrays = ("index", "features", "points?", "queries?")
    keeps = ("index",)
    keeps_shapes = True

    def results(
        self, framework: Framework, index: Array, features: Array, points: Array, *_: Any
    ) -> Results:
        return [(_edge_shape(index, features, points), framework.native_dtype(features))]

    def launch(self, call: Call, result: Array, *arguments: Any) -> None:
        inputs = map(call.array, self.names, arguments)
        context = context_for(arguments[-1].backend)
        c.group(context, *inputs, call.array("result", result), call.options())

    def backward(self, framework: Framework, saved: Saved, gradient: Array) -> Gradients:
        dims = saved.shapes["points"][1] if "points" in saved.shapes else 0
        gradients = {}
        if "features" in saved.needed:
            # Cutting the sums is far cheaper than cutting their terms.
            sums = _sum_by_row(framework, saved, gradient, "features")
            gradients["features"] = sums[:, dims:] if dims else sums
        if "points" in saved.needed or "queries" in saved.needed:
            relative = framework.contiguous(gradient[..., :dims], saved.dtypes["points"])
            gradients |= of_coordinates(framework, saved, relative)
        return gradients

    def jvp(self, framework: Framework, saved: Saved, _: Array, *tangents: Array) -> Array:
        return self(framework, saved.index, *tangents, saved.settings)


def of_coordinates(framework: Framework, saved: Saved, relative: Array) -> Gradients:
    """From the gradient of each neighbour's coordinates less its query's."""
    gradients = {}
    if "points" in saved.needed:
        gradients["points"] = _sum_by_row(framework, saved, relative, "points")
    if "queries" in saved.needed:
        gradients["queries"] = _sum_by_query(framework, saved, relative, saved.index, -1)
    return gradients


class Subtract(Operation):
    name = "subtract"
    arrays = ("index", "features", "centres")
    keeps = ("index",)
    keeps_shapes = True

    def results(self, framework: Framework, index: Array, features: Array, *_: Any) -> Results:
        return [(_edge_shape(index, features), framework.native_dtype(features))]

    def launch(
        self,
        call: Call,
        result: Array,
        index: Array,
        features: Array,
        centres: Array,
        settings: Any,
    ) -> None:
        arrays = call.arrays(index=index, centres=centres, features=features, result=result)
        c.subtract(context_for(settings.backend), *arrays, call.options())

    def backward(self, framework: Framework, saved: Saved, gradient: Array) -> Gradients:
        gradient, gradients = framework.contiguous(gradient, framework.dtype(gradient)), {}
        if "features" in saved.needed:
            gradients["features"] = -_sum_by_row(framework, saved, gradient, "features")
        if "centres" in saved.needed:
            gradients["centres"] = _sum_by_query(framework, saved, gradient, saved.index, 1)
        return gradients

    def jvp(self, framework: Framework, saved: Saved, _: Array, *tangents: Array) -> Array:
        return self(framework, saved.index, *tangents, saved.settings)


class Aggregate(Operation):
    """An aggregation and its two gradients are the three derivatives of one sum of products:
    gradient[i, c] * values[i, j, c] * weights[i, j, c % w], where the values are the gathered
    features plus the positions. `wanted` says by which factor, and that one is not read.

    So a gradient by another factor is the same operation, with the output's gradient put in the
    place of the factor that was not read.
    """

    name = "aggregate"
    arrays = ("index", "features", "weights", "positions?", "gradient?")
    settings = Aggregation
    keeps = ("index", "features", "weights", "positions", "gradient")
    keeps_shapes = True

    def results(
        self, framework: Framework, index: Array, features: Array, weights: Array, *rest: Any
    ) -> Results:
        shape, wanted = _edge_shape(index, features), rest[-1].wanted
        if wanted == "weights":
            return [(weights.shape, framework.native_dtype(weights))]
        return [(shape if wanted == "values" else shape[::2], framework.native_dtype(features))]

    def launch(self, call: Call, result: Array, *arguments: Any) -> None:
        index, features, weights, positions, gradient = map(call.array, self.names, arguments)
        terms = c.Aggregation(*map(pointer_to, (index, features, positions, weights)))
        wanted, backend = arguments[-1]
        written = call.array("result", result)
        if wanted == "result":
            c.aggregate(context_for(backend), terms, written, call.options())
        else:
            both = (None, written) if wanted == "weights" else (written, None)
            c.aggregate_gradient(context_for(backend), terms, gradient, *both, call.options())

    def backward(self, framework: Framework, saved: Saved, gradient: Array) -> Gradients:
        factors = {name: getattr(saved, name) for name in self.names}
        wanted, backend = saved.settings
        if wanted == "result":
            factors["gradient"] = framework.contiguous(gradient, framework.dtype(gradient))
        elif wanted == "weights":
            factors["weights"] = gradient
        else:
            factors.update(features=framework.xp.zeros_like(saved.features), positions=gradient)

        def by(factor: str, *names: str) -> Array:
            if factor == wanted or not any(name in saved.needed for name in names):
                return None
            return self(framework, *factors.values(), Aggregation(factor, backend))

        values = by("values", "features", "positions")
        gradients = {"weights": by("weights", "weights"), "gradient": by("result", "gradient")}
        if values is not None and "features" in saved.needed:
            gradients["features"] = _sum_by_row(framework, saved, values, "features")
        return gradients | {"positions": values}

    def jvp(self, framework: Framework, saved: Saved, *tangents: Array) -> Array:
        changes = {
            "result": (saved.features, saved.weights, saved.positions, tangents[4]),
            "values": (tangents[1], saved.weights, tangents[3], saved.gradient),
            "weights": (saved.features, tangents[2], saved.positions, saved.gradient),
        }
        del changes[saved.settings.wanted]
        first, second = (self(framework, saved.index, *x, saved.settings) for x in changes.values())
        return first + second


class Weights(Operation):
    """Of interpolation. They are the softmax of -log(distance + 1e-8)."""

    name = "interpolation_weights"
    arrays = ("distance",)
    keeps = ("distance", "result")

    def results(self, framework: Framework, distance: Array, settings: Backend) -> Results:
        return [(distance.shape, framework.dtype(distance))]

    def launch(self, call: Call, result: Array, distance: Array, settings: Backend) -> None:
        arrays = call.arrays(distance=distance, result=result)
        c.interpolation_weights(context_for(settings.backend), *arrays, call.options())

    def backward(self, framework: Framework, saved: Saved, gradient: Array) -> Gradients:
        return {"distance": -self._softmax(framework, saved, gradient) / (saved.distance + 1e-8)}

    def jvp(self, framework: Framework, saved: Saved, tangent: Array) -> Array:
        return -self._softmax(framework, saved, tangent / (saved.distance + 1e-8))

    @staticmethod
    def _softmax(framework: Framework, saved: Saved, change: Array) -> Array:
        xp, weights = framework.xp, saved.result
        # A shift changes nothing, and saves a cancellation where the nearest has all the weight.
        terms = weights * (change - change[:, :1])
        every = xp.zeros_like(weights, dtype=xp.int32)
        return terms - weights * _sum_by_query(framework, saved, terms[..., None], every, 1)


GROUP, SUBTRACT, AGGREGATE = Group(), Subtract(), Aggregate()
WEIGHTS = Weights()

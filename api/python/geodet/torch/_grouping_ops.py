"""The PyTorch operators of grouping. Every sum in a derivative is a kernel of the library's."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from geodet._tensors import TORCH, expect_tensor_beside
from geodet.points import _kernels
from geodet.segments._kernels import Settings
from geodet.torch._operators import map_by_loop, may_differentiate, register, save
from geodet.torch._segment_ops import reduce


class _Backend(NamedTuple):
    backend: str | None


class _Aggregation(NamedTuple):
    wanted: str
    backend: str | None


def _sum_by_row(gradient: Tensor, index: Tensor, rows: int, backend: str | None) -> Any:
    return reduce(gradient, index, Settings(rows, "sum", True, backend))


def _sum_by_query(gradient: Tensor, index: Tensor, sign: int, backend: str | None) -> Any:
    """Over the neighbours that exist. As the weights of one constant row, they need no sort."""
    if gradient.shape[2] == 0:
        return gradient.new_empty((gradient.shape[0], 0))
    row = gradient.new_full((1, gradient.shape[2]), sign)
    return _aggregate(
        index.clamp(max=0), row, gradient, None, None, _Aggregation("result", backend)
    )


class _GroupRules:
    """Linear in the features, the points and the queries together."""

    schema = (
        "group(Tensor index, Tensor features, Tensor? points, Tensor? queries, str? backend) "
        "-> Tensor"
    )
    tensors = 4
    settings: Any = _Backend

    def kernel(self, *arguments: Any) -> Any:
        index, features, points, queries, it = arguments
        return _kernels.group(TORCH, index, features, points, queries, it.backend)

    def fake(self, *arguments: Any) -> Any:
        return arguments[1].new_empty(_kernels.edge_shape(*arguments[:3]))

    def setup_context(self, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        index, features, points = inputs[:3]
        save(ctx, inputs[-1], index)
        ctx.rows = features.shape[0]
        ctx.dims, ctx.precision = (0, None) if points is None else (points.shape[1], points.dtype)

    def backward(self, ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        (index,), (backend,), needed = ctx.saved_tensors, ctx.settings, ctx.needs_input_grad
        features = points = queries = None
        if needed[1]:
            # Cutting the sums is far cheaper than cutting their terms.
            features = _sum_by_row(gradients[0], index, ctx.rows, backend)
            features = features[:, ctx.dims :] if ctx.dims else features
        if ctx.dims and (needed[2] or needed[3]):
            relative = gradients[0][..., : ctx.dims].to(ctx.precision).contiguous()
            points = _sum_by_row(relative, index, ctx.rows, backend) if needed[2] else None
            queries = _sum_by_query(relative, index, -1, backend) if needed[3] else None
        return None, features, points, queries

    def jvp(self, ctx: Any, *tangents: Any) -> Any:
        return _group(*ctx.saved_tensors, *tangents[1:4], ctx.settings)

    def vmap(self, info: Any, in_dims: tuple[int | None, ...], *arguments: Any) -> Any:
        return map_by_loop(_group, info.batch_size, in_dims, *arguments)


class _SubtractRules:
    schema = "subtract(Tensor index, Tensor features, Tensor centres, str? backend) -> Tensor"
    tensors = 3
    settings: Any = _Backend

    def kernel(self, *arguments: Any) -> Any:
        index, features, centres, it = arguments
        return _kernels.subtract(TORCH, index, features, centres, it.backend)

    def fake(self, *arguments: Any) -> Any:
        return arguments[1].new_empty(_kernels.edge_shape(*arguments[:2]))

    def setup_context(self, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        save(ctx, inputs[-1], inputs[0])
        ctx.rows = inputs[1].shape[0]

    def backward(self, ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        (index,), (backend,), needed = ctx.saved_tensors, ctx.settings, ctx.needs_input_grad
        gradient = gradients[0].contiguous()
        features = -_sum_by_row(gradient, index, ctx.rows, backend) if needed[1] else None
        return None, features, _sum_by_query(gradient, index, 1, backend) if needed[2] else None

    def jvp(self, ctx: Any, *tangents: Any) -> Any:
        return _subtract(*ctx.saved_tensors, *tangents[1:3], ctx.settings)

    def vmap(self, info: Any, in_dims: tuple[int | None, ...], *arguments: Any) -> Any:
        return map_by_loop(_subtract, info.batch_size, in_dims, *arguments)


class _AggregateRules:
    """An aggregation and its two gradients are the three derivatives of one sum of products:
    gradient[i, c] * values[i, j, c] * weights[i, j, c % w], where the values are the gathered
    features plus the positions. `wanted` says by which factor, and that one is not read.

    So a gradient by another factor is the same operator, with the output's gradient put in the
    place of the factor that was not read.
    """

    schema = (
        "aggregate(Tensor index, Tensor features, Tensor weights, Tensor? positions, "
        "Tensor? gradient, str wanted, str? backend) -> Tensor"
    )
    tensors = 5
    settings: Any = _Aggregation

    def kernel(self, *arguments: Any) -> Any:
        return _kernels.aggregate(TORCH, *arguments[:-1], *arguments[-1])

    def fake(self, *arguments: Any) -> Any:
        output = _kernels.aggregation_output(TORCH, arguments[-1].wanted, *arguments[:3])
        return TORCH.empty(*output, arguments[1])

    def setup_context(self, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        save(ctx, inputs[-1], *inputs[:-1])

    def backward(self, ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        index, features, weights, positions, gradient = ctx.saved_tensors
        wanted, backend = ctx.settings
        needed = ctx.needs_input_grad
        if wanted == "result":
            gradient = gradients[0].contiguous()
        elif wanted == "weights":
            weights = gradients[0]
        else:
            features, positions = torch.zeros_like(features), gradients[0]

        def by(factor: str, is_needed: bool) -> Any:
            if factor == wanted or not is_needed:
                return None
            it = _Aggregation(factor, backend)
            return _aggregate(index, features, weights, positions, gradient, it)

        values = by("values", needed[1] or needed[3])
        by_row = values is not None and needed[1]
        return (
            None,
            _sum_by_row(values, index, features.shape[0], backend) if by_row else None,
            by("weights", needed[2]),
            values if needed[3] else None,
            by("result", needed[4]),
        )

    def jvp(self, ctx: Any, *tangents: Any) -> Any:
        index, features, weights, positions, gradient = ctx.saved_tensors
        changes = {
            "result": (features, weights, positions, tangents[4]),
            "values": (tangents[1], weights, tangents[3], gradient),
            "weights": (features, tangents[2], positions, gradient),
        }
        del changes[ctx.settings.wanted]
        first, second = (_aggregate(index, *it, ctx.settings) for it in changes.values())
        return first + second

    def vmap(self, info: Any, in_dims: tuple[int | None, ...], *arguments: Any) -> Any:
        return map_by_loop(_aggregate, info.batch_size, in_dims, *arguments)


class _DistanceRules:
    """Copies a search's distances, as a function of the coordinates that they were found from."""

    schema = (
        "neighbour_distance(Tensor distance, Tensor index, Tensor points, Tensor queries, "
        "str? backend) -> Tensor"
    )
    tensors = 4
    settings: Any = _Backend

    def kernel(self, *arguments: Any) -> Any:
        return arguments[0].clone()

    fake = kernel

    def setup_context(self, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        save(ctx, inputs[-1], output, *inputs[1:4])

    def backward(self, ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        (_, index, points, _), (backend,) = ctx.saved_tensors, ctx.settings
        directions, apart = self._directions(ctx)
        pulls = directions * gradients[0][..., None].where(apart, 0)
        return (
            None,
            None,
            _sum_by_row(pulls, index, points.shape[0], backend)
            if ctx.needs_input_grad[2]
            else None,
            _sum_by_query(pulls, index, -1, backend) if ctx.needs_input_grad[3] else None,
        )

    def jvp(self, ctx: Any, *tangents: Any) -> Any:
        moves = self._relative(ctx, *tangents[2:4])
        return sum((self._directions(ctx)[0] * moves).unbind(-1))

    def vmap(self, info: Any, in_dims: tuple[int | None, ...], *arguments: Any) -> Any:
        return map_by_loop(_distance, info.batch_size, in_dims, *arguments)

    @staticmethod
    def _relative(ctx: Any, points: Tensor, queries: Tensor) -> Any:
        no_features = points.new_empty((points.shape[0], 0))
        return _group(ctx.saved_tensors[1], no_features, points, queries, ctx.settings)

    def _directions(self, ctx: Any) -> tuple[Tensor, Tensor]:
        """Unit vectors from the queries, where there is one, and else zeros; and where that is."""
        distance, _, points, queries = ctx.saved_tensors
        distance = distance[..., None]
        apart = (distance > 0) & distance.isfinite()
        relative = self._relative(ctx, points, queries)
        return relative.where(apart, 0) / distance.where(apart, 1), apart


class _WeightRules:
    """They are the softmax of -log(distance + 1e-8)."""

    schema = "interpolation_weights(Tensor distance, str? backend) -> Tensor"
    tensors = 1
    settings: Any = _Backend

    def kernel(self, *arguments: Any) -> Any:
        return _kernels.interpolation_weights(TORCH, arguments[0], arguments[1].backend)

    def fake(self, *arguments: Any) -> Any:
        return arguments[0].new_empty(arguments[0].shape)

    def setup_context(self, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        save(ctx, inputs[-1], inputs[0], output)

    def backward(self, ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        return (-self._through_softmax(ctx, gradients[0]) / (ctx.saved_tensors[0] + 1e-8),)

    def jvp(self, ctx: Any, *tangents: Any) -> Any:
        return -self._through_softmax(ctx, tangents[0] / (ctx.saved_tensors[0] + 1e-8))

    def vmap(self, info: Any, in_dims: tuple[int | None, ...], *arguments: Any) -> Any:
        return map_by_loop(_weights, info.batch_size, in_dims, *arguments)

    @staticmethod
    def _through_softmax(ctx: Any, change: Tensor) -> Any:
        weights = ctx.saved_tensors[1]
        # A shift changes nothing, and saves a cancellation where the nearest has all the weight.
        terms = weights * (change - change[:, :1])
        every = torch.zeros_like(weights, dtype=torch.int32)
        return terms - weights * _sum_by_query(terms[..., None], every, 1, ctx.settings.backend)


_group = register(_GroupRules())
_subtract = register(_SubtractRules())
_aggregate = register(_AggregateRules())
_distance = register(_DistanceRules())
_weights = register(_WeightRules())


def with_derivatives(
    distance: Tensor, index: Tensor, points: Tensor, queries: Tensor | None, backend: str | None
) -> Any:
    queries = points if queries is None else queries
    if not (may_differentiate(points) or may_differentiate(queries)):
        return distance
    coordinates = points.to(distance.dtype), queries.to(distance.dtype)
    return _distance(distance, index, *coordinates, _Backend(backend))


def _expect_beside(features: Tensor, index: Tensor, **optional: Tensor | None) -> None:
    expect_tensor_beside("index", index, features)
    for name, tensor in optional.items():
        if tensor is not None:
            expect_tensor_beside(name, tensor, features)


# Dtypes are promoted outside the operators, so that autograd narrows their gradients again.
@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def group(index: Tensor, features: Tensor, points: Any, queries: Any, backend: str | None) -> Any:
    _expect_beside(features, index, points=points, queries=queries)
    return _group(*_kernels.for_group(TORCH, index, features, points, queries), _Backend(backend))


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def subtract(index: Tensor, features: Tensor, centres: Tensor, backend: str | None) -> Any:
    _expect_beside(features, index, centres=centres)
    return _subtract(*_kernels.for_subtract(TORCH, index, features, centres), _Backend(backend))


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def aggregate(
    index: Tensor, features: Tensor, weights: Tensor, positions: Any, backend: str | None
) -> Any:
    _expect_beside(features, index, weights=weights, positions=positions)
    tensors = _kernels.for_aggregate(TORCH, index, features, weights, positions)
    return _aggregate(*tensors, None, _Aggregation("result", backend))


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def interpolation_weights(distance: Tensor, features: Tensor, backend: str | None) -> Any:
    expect_tensor_beside("points", distance, features)
    return _kernels.weights_for(TORCH, features, _weights(distance, _Backend(backend)))

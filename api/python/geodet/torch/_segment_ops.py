"""The PyTorch operators of segments. Every sum in a derivative is one of them again."""

from typing import Any

import torch
from torch import Tensor

from geodet._arrays import as_index
from geodet._library import whole_number
from geodet._tensors import TORCH, expect_tensor_beside
from geodet.segments import _kernels
from geodet.segments._kernels import Settings
from geodet.torch._operators import _are_plain, map_by_loop, register, save

_SETTINGS = "SymInt segments, str operation, bool allow_missing, str? backend"


def _total(values: Tensor, groups: Tensor, it: Settings) -> Any:
    return reduce(values, groups, it._replace(operation="sum"))


def _chosen(values: Tensor, groups: Tensor, argument: Tensor, it: Settings) -> Any:
    """The values at the rows that a min or max chose."""
    marks = spread(torch.ones_like(argument, dtype=values.dtype), groups, argument, it)
    return _total(torch.where(marks > 0, values, 0), groups, it)


class _ReduceRules:
    schema = f"segment_reduce(Tensor values, Tensor groups, {_SETTINGS}) -> Tensor"
    tensors = 2
    settings: Any = Settings

    def kernel(self, *arguments: Any) -> Any:
        return _kernels.reduce(TORCH, *arguments)

    def fake(self, *arguments: Any) -> Any:
        values, groups, it = arguments
        return values.new_empty((it.segments, *_kernels.column_shape(values, groups)))

    def setup_context(self, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        save(ctx, inputs[2], inputs[1], None)

    def backward(self, ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        return spread(gradients[0], *ctx.saved_tensors, ctx.settings), None

    def jvp(self, ctx: Any, *tangents: Any) -> Any:
        return reduce(tangents[0], ctx.saved_tensors[0], ctx.settings)

    def vmap(self, info: Any, in_dims: tuple[int | None, ...], *arguments: Any) -> Any:
        values, groups, it = arguments
        if in_dims[0] is None or in_dims[1] is not None:
            return map_by_loop(reduce, info.batch_size, in_dims, *arguments)
        return reduce(values.movedim(in_dims[0], groups.ndim), groups, it), 1


class _ExtremeRules(_ReduceRules):
    schema = f"segment_extreme(Tensor values, Tensor groups, {_SETTINGS}) -> (Tensor, Tensor)"

    def fake(self, *arguments: Any) -> Any:
        result = super().fake(*arguments)
        return result, torch.empty_like(result, dtype=torch.int64)

    def setup_context(self, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        ctx.mark_non_differentiable(output[1])
        save(ctx, inputs[2], inputs[1], output[1])

    def jvp(self, ctx: Any, *tangents: Any) -> Any:
        groups, argument = ctx.saved_tensors
        return _chosen(tangents[0], groups, argument, ctx.settings), None

    def vmap(self, info: Any, in_dims: tuple[int | None, ...], *arguments: Any) -> Any:
        return map_by_loop(_extreme, info.batch_size, in_dims, *arguments)


def _products_before(values: Tensor, groups: Tensor) -> Tensor:
    """Of the earlier rows of each row's group, which are adjacent. Each step doubles the span."""

    def earlier(products: Tensor, step: int) -> Tensor:
        factors = products[:-step].where(groups[step:] == groups[:-step], 1)
        return torch.cat([torch.ones_like(products[:step]), factors])

    can_look = groups.is_cpu and _are_plain((groups,))
    products, step = earlier(values, 1), 1
    while step < len(values) and not (can_look and (groups[step:] != groups[:-step]).all()):
        products, step = products * earlier(products, step), 2 * step
    return products


def _products_of_others(values: Tensor, groups: Tensor) -> Tensor:
    """With no division, so that zeros and infinities are right in derivatives of any order."""
    if values.numel() == 0:
        return values
    ordered, order = groups.flatten().sort(stable=True)
    ordered = ordered[:, None]
    rows = values.reshape(len(order), -1)[order].where(ordered >= 0, 0)
    rows = rows.to(torch.promote_types(values.dtype, torch.float32))
    after = _products_before(rows.flip(0), ordered.flip(0)).flip(0)
    return (_products_before(rows, ordered) * after)[order.argsort()].reshape(values.shape)


class _ProductRules(_ReduceRules):
    schema = f"segment_product(Tensor values, Tensor groups, {_SETTINGS}) -> Tensor"

    def setup_context(self, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        save(ctx, inputs[2]._replace(operation="sum"), *inputs[:2])

    def backward(self, ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        values, groups = ctx.saved_tensors
        shares = spread(gradients[0], groups, None, ctx.settings)
        return (shares * _products_of_others(values, groups)).to(values.dtype), None

    def jvp(self, ctx: Any, *tangents: Any) -> Any:
        values, groups = ctx.saved_tensors
        terms = tangents[0] * _products_of_others(values, groups)
        return reduce(terms, groups, ctx.settings).to(values.dtype)

    def vmap(self, info: Any, in_dims: tuple[int | None, ...], *arguments: Any) -> Any:
        return map_by_loop(_product, info.batch_size, in_dims, *arguments)


class _SpreadRules:
    """The transpose of a reduction: it gives each row its share of its segment's number."""

    schema = (
        f"segment_spread(Tensor gradient, Tensor groups, Tensor? argument, {_SETTINGS}) -> Tensor"
    )
    tensors = 3
    settings: Any = Settings

    def kernel(self, *arguments: Any) -> Any:
        return _kernels.reduce_gradient(TORCH, *arguments)

    def fake(self, *arguments: Any) -> Any:
        gradient, groups = arguments[:2]
        return gradient.new_empty((*groups.shape, *gradient.shape[1:]))

    def setup_context(self, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        save(ctx, inputs[3], *inputs[1:3])

    def backward(self, ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        groups, argument = ctx.saved_tensors
        if argument is None:
            return reduce(gradients[0], groups, ctx.settings), None, None
        return _chosen(gradients[0], groups, argument, ctx.settings), None, None

    def jvp(self, ctx: Any, *tangents: Any) -> Any:
        return spread(tangents[0], *ctx.saved_tensors, ctx.settings)

    def vmap(self, info: Any, in_dims: tuple[int | None, ...], *arguments: Any) -> Any:
        return map_by_loop(spread, info.batch_size, in_dims, *arguments)


class _SoftmaxRules:
    schema = f"segment_softmax(Tensor values, Tensor groups, {_SETTINGS}) -> Tensor"
    tensors = 2
    settings: Any = Settings

    def kernel(self, *arguments: Any) -> Any:
        values, groups, it = arguments
        return _kernels.softmax(TORCH, values, groups, None, it)

    def fake(self, *arguments: Any) -> Any:
        return arguments[0].new_empty(arguments[0].shape)

    def setup_context(self, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        save(ctx, inputs[2], output, inputs[1])

    def backward(self, ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        return _softmax_gradient(*ctx.saved_tensors, gradients[0], ctx.settings), None

    def jvp(self, ctx: Any, *tangents: Any) -> Any:
        # The Jacobian is symmetric.
        return _softmax_gradient(*ctx.saved_tensors, tangents[0], ctx.settings)

    def vmap(self, info: Any, in_dims: tuple[int | None, ...], *arguments: Any) -> Any:
        return map_by_loop(_softmax, info.batch_size, in_dims, *arguments)


class _SoftmaxGradientRules(_SoftmaxRules):
    """y (g - S(g y)), where S gives each row its segment's sum."""

    schema = (
        f"segment_softmax_gradient(Tensor result, Tensor groups, Tensor gradient, {_SETTINGS}) "
        "-> Tensor"
    )
    tensors = 3

    def kernel(self, *arguments: Any) -> Any:
        return _kernels.softmax(TORCH, *arguments)

    def setup_context(self, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        save(ctx, inputs[3], *inputs[:3])

    def backward(self, ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        y, groups, g = ctx.saved_tensors
        h = gradients[0]
        return (
            self._by_result(ctx, h, g, h * y),
            None,
            _softmax_gradient(y, groups, h, ctx.settings),
        )

    def jvp(self, ctx: Any, *tangents: Any) -> Any:
        y, groups, g = ctx.saved_tensors
        by_gradient = _softmax_gradient(y, groups, tangents[2], ctx.settings)
        return self._by_result(ctx, tangents[0], y, g * tangents[0]) + by_gradient

    def vmap(self, info: Any, in_dims: tuple[int | None, ...], *arguments: Any) -> Any:
        return map_by_loop(_softmax_gradient, info.batch_size, in_dims, *arguments)

    @staticmethod
    def _by_result(ctx: Any, h: Tensor, factor: Tensor, terms: Tensor) -> Tensor:
        """h (g - S(g y)) - factor S(terms), in the rows that have a segment."""
        y, groups, g = ctx.saved_tensors
        it = ctx.settings._replace(operation="sum")
        first, second = (spread(reduce(x, groups, it), groups, None, it) for x in (g * y, terms))
        present = (groups >= 0).reshape(groups.shape + (1,) * (y.ndim - groups.ndim))
        return torch.where(present, h * (g - first) - factor * second, 0)


reduce = register(_ReduceRules())
spread = register(_SpreadRules())
_extreme = register(_ExtremeRules())
_product = register(_ProductRules())
_softmax = register(_SoftmaxRules())
_softmax_gradient = register(_SoftmaxGradientRules())


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def _widened(groups: Tensor) -> Any:
    return as_index(TORCH, groups)


def count_of(values: Tensor, groups: Tensor) -> int:
    expect_tensor_beside("groups", groups, values)
    if not torch.compiler.is_compiling():
        _kernels.refuse_counting_in_capture(TORCH, groups)
    return _kernels.count_of(_widened(groups))


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def run(values: Tensor, groups: Tensor, count: Any, operation: str, *options: Any) -> Any:
    """A reduction, "softmax", or "gather", which gives each row its segment's values."""
    expect_tensor_beside("groups", groups, values)
    groups = _widened(groups)
    if not isinstance(count, torch.SymInt):
        count = whole_number("count", count)
    if operation == "gather":
        return spread(values, groups, None, Settings(count, "sum", *options))
    apply = {"min": _extreme, "max": _extreme, "product": _product, "softmax": _softmax}.get(
        operation, reduce
    )
    return apply(values, groups, Settings(count, operation, *options))

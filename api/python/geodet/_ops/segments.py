"""Reductions of rows by group. Every sum in a derivative is one of them again."""

import ctypes
import functools
import math
from typing import Any, NamedTuple

from geodet._abi import c
from geodet._abi.contexts import context_for
from geodet._abi.loader import HOST, Handle
from geodet._checks import choose
from geodet._errors import ArgumentError
from geodet._ops.call import Call, filled, template
from geodet._ops.framework import Array, Framework, Shape
from geodet._ops.operation import Axes, Gradients, Operation, Results, Saved, Size
from geodet._ops.scans import product_of_others

_REDUCTIONS = c.REDUCTION | {"softmax": 0}


class Settings(NamedTuple):
    segments: Size
    operation: str
    allow_missing: bool
    backend: str | None
    rows: Size | None = None
    """If it is given, `groups` holds offsets that divide so many rows."""

    @property
    def summing(self) -> "Settings":
        return self._replace(operation="sum")


def _row_shape(groups: Shape, settings: Settings) -> Shape:
    return groups if settings.rows is None else (settings.rows,)


def _columns(values: Shape, groups: Shape, settings: Settings) -> Shape:
    shape, rows = tuple(values), _row_shape(groups, settings)
    if shape[: len(rows)] != rows:
        raise ArgumentError(
            f"values has shape {shape}, expected one that starts with that of groups, {tuple(rows)}"
        )
    return shape[len(rows) :]


def _expect_shape(name: str, array: Array, shape: Shape) -> None:
    """Flattening would hide a wrong shape from the library."""
    if array is not None and array.shape != shape:
        raise ArgumentError(f"{name} has shape {tuple(array.shape)}, expected {tuple(shape)}")


def check_count(count: int) -> None:
    if not 0 <= count < 1 << 31:
        raise ArgumentError(f"the count of segments is {count}, expected 0 to 2^31 - 1")


class _Flat(NamedTuple):
    """A call's shapes, with the rows as one axis and the columns as another, and its options."""

    context: Handle
    groups: tuple[str, Shape]
    """What to call them, and their shape."""
    by_row: Shape
    by_segment: Shape
    options: c.SegmentOptions
    workspace_bytes: int


@functools.lru_cache(256)
def _flatten(
    context: Handle, device: int, dtype: str, groups: Shape, columns: Shape, settings: Settings
) -> _Flat:
    segments, operation, allow_missing, _, rows = settings
    check_count(segments)
    reduction, by_offsets = choose("operation", operation, _REDUCTIONS), rows is not None
    options = c.SegmentOptions.new(
        reduction=reduction, allow_missing=allow_missing, by_offsets=by_offsets
    )
    by_row = math.prod(groups) if rows is None else rows, math.prod(columns)
    size = ctypes.c_int64()
    if device != HOST and dtype in c.DTYPE:
        c.segment_workspace_bytes(context, device, c.DTYPE[dtype], *by_row, segments, size)
    named = ("offsets", groups) if by_offsets else ("groups", by_row[:1])
    return _Flat(context, named, by_row, (segments, by_row[1]), options, size.value)


def _prepare(
    call: Call, groups: Array, columns: Shape, settings: Settings
) -> tuple[_Flat, c.Array, c.Call]:
    """With the groups and the last argument, as the library takes them."""
    context, dtype = context_for(settings.backend), call.framework.dtype(call.like)
    flat = _flatten(context, call.device, dtype, groups.shape, columns, settings)
    name, shape = flat.groups
    return flat, call.array(name, groups, shape), call.options(flat.workspace_bytes)


class _Reduction(NamedTuple):
    """All of a call but its pointers. The bytes are templates."""

    shape: Shape
    flat: _Flat
    values: bytes
    groups: bytes
    result: bytes
    argument: bytes


# Working this out for each call would take longer than a small sum does on a GPU.
@functools.lru_cache(256)
def _plan_reduction(
    context: Handle,
    values: tuple[str, int, Shape],
    groups: tuple[str, int, Shape],
    settings: Settings,
) -> _Reduction:
    """Each array is its dtype, device and shape."""
    (dtype, device, shape), (group_dtype, group_device, group_shape) = values, groups
    columns = _columns(shape, group_shape, settings)
    flat = _flatten(context, device, dtype, group_shape, columns, settings)
    return _Reduction(
        (settings.segments, *columns),
        flat,
        template("values", dtype, device, flat.by_row),
        template(flat.groups[0], group_dtype, group_device, flat.groups[1]),
        template("result", dtype, device, flat.by_segment),
        template("argument", "int64", device, flat.by_segment),
    )


class Reduce(Operation):
    name = "segment_reduce"
    arrays = ("values", "groups")
    settings = Settings
    keeps: tuple[str, ...] = ("groups",)

    def results(self, framework: Framework, values: Array, groups: Array, settings: Any) -> Results:
        shape = (settings.segments, *_columns(values.shape, groups.shape, settings))
        return [(shape, framework.native_dtype(values)), (shape, "int64")][: len(self.outputs)]

    def compute(self, framework: Framework, values: Array, groups: Array, settings: Any) -> Any:
        call, pointer = Call(framework, values), framework.pointer
        dtype, group_dtype = framework.dtype(values), framework.dtype(groups)
        plan = _plan_reduction(
            context_for(settings.backend),
            (dtype, call.device, values.shape),
            (group_dtype, framework.device(groups), groups.shape),
            settings,
        )
        values = framework.contiguous(values, dtype)
        groups = framework.contiguous(groups, group_dtype)
        result = framework.empty(plan.shape, dtype, values)
        argument = framework.empty(plan.shape, "int64", values) if self.outputs[1:] else None
        c.segment_reduce(
            plan.flat.context,
            filled(plan.values, pointer(values)),
            filled(plan.groups, pointer(groups)),
            filled(plan.result, pointer(result)),
            None if argument is None else filled(plan.argument, pointer(argument)),
            plan.flat.options,
            call.options(plan.flat.workspace_bytes),
        )
        return result if argument is None else (result, argument)

    def backward(self, framework: Framework, saved: Saved, gradient: Array) -> Gradients:
        return {"values": SPREAD(framework, gradient, saved.groups, None, saved.settings)}

    def jvp(self, framework: Framework, saved: Saved, tangent: Array, _: Array) -> Array:
        return self(framework, tangent, saved.groups, saved.settings)

    def batch(
        self, framework: Framework, size: int, axes: Axes, values: Array, groups: Array, *rest: Any
    ) -> Any:
        """With the same groups for all, the batch is more columns."""
        if axes[0] is None or axes[1] is not None:
            return super().batch(framework, size, axes, values, groups, *rest)
        return self(framework, framework.moveaxis(values, axes[0], groups.ndim), groups, *rest), 1


def _chosen(framework: Framework, values: Array, saved: Saved) -> Array:
    """The values at the rows that a min or max chose."""
    xp, groups, settings = framework.xp, saved.groups, saved.settings
    ones = xp.ones_like(saved.argument, dtype=values.dtype)
    marks = SPREAD(framework, ones, groups, saved.argument, settings)
    return REDUCE(framework, xp.where(marks > 0, values, 0), groups, settings.summing)


def _labels(framework: Framework, groups: Array, settings: Settings) -> Array:
    """Each row's segment, or -1, even where `groups` holds offsets."""
    return groups if settings.rows is None else LABELS(framework, groups, settings)


class Labels(Operation):
    """From offsets. It is an operation since it needs float64, which JAX may lack outside one."""

    name = "segment_labels"
    arrays = ("offsets",)
    settings = Settings
    differentiable = False

    def results(self, framework: Framework, offsets: Array, settings: Any) -> Results:
        return [((settings.rows,), "int64")]

    def compute(self, framework: Framework, offsets: Array, settings: Settings) -> Array:
        numbers = framework.arange(settings.segments, "float64", offsets) + 1
        spread = SPREAD(framework, numbers, offsets, None, settings.summing)
        return framework.converted(spread, "int64") - 1


class Extreme(Reduce):
    name = "segment_extreme"
    outputs = ("result", "argument")
    keeps = ("groups", "argument")

    def backward(self, framework: Framework, saved: Saved, gradient: Array) -> Gradients:
        return {"values": SPREAD(framework, gradient, saved.groups, saved.argument, saved.settings)}

    def jvp(self, framework: Framework, saved: Saved, tangent: Array, _: Array) -> Array:
        return _chosen(framework, tangent, saved)


class Product(Reduce):
    name = "segment_product"
    keeps = ("values", "groups")

    def backward(self, framework: Framework, saved: Saved, gradient: Array) -> Gradients:
        shares = SPREAD(framework, gradient, saved.groups, None, saved.settings.summing)
        terms = shares * OTHERS(framework, saved.values, saved.groups, saved.settings)
        return {"values": framework.converted(terms, framework.dtype(saved.values))}

    def jvp(self, framework: Framework, saved: Saved, tangent: Array, _: Array) -> Array:
        terms = tangent * OTHERS(framework, saved.values, saved.groups, saved.settings)
        change = REDUCE(framework, terms, saved.groups, saved.settings.summing)
        return framework.converted(change, framework.dtype(saved.values))


class Others(Operation):
    """For each row, the product of its segment's other rows.

    Its number of passes depends on the rows, which a compiler must not see.
    """

    name = "segment_product_of_others"
    arrays = keeps = ("values", "groups")
    settings = Settings

    def results(self, framework: Framework, values: Array, *_: Any) -> Results:
        return [(values.shape, max(framework.dtype(values), "float32"))]

    def compute(self, framework: Framework, values: Array, groups: Array, settings: Any) -> Array:
        return product_of_others(framework, _labels(framework, groups, settings), values)

    def backward(self, framework: Framework, saved: Saved, gradient: Array) -> Gradients:
        change = self.jvp(framework, saved, gradient, None)  # the Jacobian is symmetric
        return {"values": framework.converted(change, framework.dtype(saved.values))}

    def jvp(self, framework: Framework, saved: Saved, tangent: Array, _: Array) -> Array:
        labels = _labels(framework, saved.groups, saved.settings)
        return product_of_others(framework, labels, saved.values, tangent)


class Spread(Operation):
    """The transpose of a reduction: it gives each row its share of its segment's number."""

    name = "segment_spread"
    arrays = ("gradient", "groups", "argument?")
    settings = Settings
    keeps = ("groups", "argument")

    def results(self, framework: Framework, gradient: Array, groups: Array, *rest: Any) -> Results:
        shape = (*_row_shape(groups.shape, rest[-1]), *gradient.shape[1:])
        return [(shape, framework.native_dtype(gradient))]

    def launch(
        self,
        call: Call,
        result: Array,
        gradient: Array,
        groups: Array,
        argument: Array,
        settings: Any,
    ) -> None:
        _expect_shape("gradient", gradient, (settings.segments, *gradient.shape[1:]))
        _expect_shape("argument", argument, gradient.shape)
        flat, numbers, last = _prepare(call, groups, gradient.shape[1:], settings)
        read = call.array("gradient", gradient, flat.by_segment)
        rows = call.array("argument", argument, flat.by_segment)
        written = call.array("result", result, flat.by_row)
        c.segment_reduce_gradient(flat.context, read, numbers, rows, written, flat.options, last)

    def backward(self, framework: Framework, saved: Saved, gradient: Array) -> Gradients:
        if saved.argument is None:
            return {"gradient": REDUCE(framework, gradient, saved.groups, saved.settings)}
        return {"gradient": _chosen(framework, gradient, saved)}

    def jvp(self, framework: Framework, saved: Saved, tangent: Array, *_: Array) -> Array:
        return self(framework, tangent, saved.groups, saved.argument, saved.settings)


class Softmax(Operation):
    name = "segment_softmax"
    arrays = ("values", "groups")
    settings = Settings
    keeps = ("result", "groups")

    def results(self, framework: Framework, values: Array, *_: Any) -> Results:
        return [(values.shape, framework.native_dtype(values))]

    def launch(
        self, call: Call, result: Array, values: Array, groups: Array, settings: Any
    ) -> None:
        flat, numbers, last = _prepare(
            call, groups, _columns(values.shape, groups.shape, settings), settings
        )
        read, written = (
            call.array("values", values, flat.by_row),
            call.array("result", result, flat.by_row),
        )
        rest = numbers, settings.segments, written, flat.options, last
        c.segment_softmax(flat.context, read, *rest)

    def backward(self, framework: Framework, saved: Saved, gradient: Array) -> Gradients:
        return {"values": self.jvp(framework, saved, gradient, None)}  # the Jacobian is symmetric

    def jvp(self, framework: Framework, saved: Saved, tangent: Array, _: Array) -> Array:
        return SOFTMAX_GRADIENT(framework, saved.result, saved.groups, tangent, saved.settings)


class SoftmaxGradient(Operation):
    """y (g - S(g y)), where y is a softmax's result and S gives each row its segment's sum."""

    name = "segment_softmax_gradient"
    arrays = keeps = ("result", "groups", "gradient")
    outputs = ("values_gradient",)
    settings = Settings

    def results(self, framework: Framework, y: Array, *_: Any) -> Results:
        return [(y.shape, framework.native_dtype(y))]

    def launch(
        self, call: Call, out: Array, y: Array, groups: Array, g: Array, settings: Any
    ) -> None:
        _expect_shape("gradient", g, y.shape)
        flat, numbers, last = _prepare(
            call, groups, _columns(y.shape, groups.shape, settings), settings
        )
        read = call.array("values", y, flat.by_row), call.array("gradient", g, flat.by_row)
        rest = numbers, settings.segments, call.array("result", out, flat.by_row)
        c.segment_softmax_gradient(flat.context, *read, *rest, flat.options, last)

    def backward(self, framework: Framework, saved: Saved, gradient: Array) -> Gradients:
        y = saved.result
        return {
            "result": self._by_result(framework, saved, gradient, saved.gradient, gradient * y),
            "gradient": self(framework, y, saved.groups, gradient, saved.settings),
        }

    def jvp(self, framework: Framework, saved: Saved, dy: Array, _: Array, dg: Array) -> Array:
        by_gradient = self(framework, saved.result, saved.groups, dg, saved.settings)
        return (
            self._by_result(framework, saved, dy, saved.result, saved.gradient * dy) + by_gradient
        )

    @staticmethod
    def _by_result(
        framework: Framework, saved: Saved, h: Array, factor: Array, terms: Array
    ) -> Any:
        """h (g - S(g y)) - factor S(terms), in the rows that have a segment."""
        y, groups, g, settings = saved.result, saved.groups, saved.gradient, saved.settings.summing
        first, second = (
            SPREAD(framework, REDUCE(framework, rows, groups, settings), groups, None, settings)
            for rows in (g * y, terms)
        )
        labels = _labels(framework, groups, settings)
        present = (labels >= 0).reshape(labels.shape + (1,) * (y.ndim - labels.ndim))
        return framework.xp.where(present, h * (g - first) - factor * second, 0)


REDUCE, EXTREME, PRODUCT, OTHERS, SPREAD = Reduce(), Extreme(), Product(), Others(), Spread()
SOFTMAX, SOFTMAX_GRADIENT, LABELS = Softmax(), SoftmaxGradient(), Labels()
BY_NAME: dict[str, Operation] = {"sum": REDUCE, "mean": REDUCE, "min": EXTREME, "max": EXTREME}
BY_NAME |= {"product": PRODUCT, "softmax": SOFTMAX}

"""Turns a description into a PyTorch operator, and into a function that has every derivative.

A gradient registered with torch.library has no forward mode and does not work under torch.func. An
autograd.Function has both, so the operator calls one.
The dispatcher and a Function each cost about as much as a small transform, so a call goes through
them only if it needs to.
"""

from collections.abc import Callable, Sequence
from itertools import compress, zip_longest
from typing import Any, get_type_hints

import torch
from torch import Tensor
from torch.autograd import forward_ad

from geodet._frameworks import torch_private as private
from geodet._ops.framework import Framework
from geodet._ops.operation import Operation, Saved, Size

_LIBRARY: Any = torch.library.Library("geodet", "DEF")  # type: ignore[no-untyped-call]
_PLAIN_TYPES = (Tensor, torch.nn.Parameter)
_SCHEMA_TYPES: dict[Any, str] = {
    bool: "bool",
    int: "int",
    float: "float",
    str: "str",
    Size: "SymInt",
}
_SCHEMA_TYPES |= {kind | None: f"{name}?" for kind, name in _SCHEMA_TYPES.items()}


def schema_of(operation: Operation) -> str:
    tensors = [f"Tensor? {x[:-1]}" if x[-1] == "?" else f"Tensor {x}" for x in operation.arrays]
    defaults = operation.settings._field_defaults
    settings = [
        f"{_SCHEMA_TYPES[kind]} {name}" + (f"={defaults[name]!r}" if name in defaults else "")
        for name, kind in get_type_hints(operation.settings, include_extras=True).items()
    ]
    outputs = ", ".join(["Tensor"] * len(operation.outputs))
    outputs = f"({outputs})" if len(operation.outputs) > 1 else outputs
    return f"{operation.name}({', '.join(tensors + settings)}) -> {outputs}"


def are_plain(arrays: tuple[Any, ...]) -> bool:
    """Whether the dispatcher would only call the kernel: ordinary memory, and nobody tracing."""
    for array in arrays:
        if type(array) not in _PLAIN_TYPES:
            if isinstance(array, Tensor):
                return False
        elif (
            not ((array.is_cuda or array.is_cpu) and private.has_storage(array))
            or array.is_conj()
            or array.is_neg()
            or private.is_zero_tensor(array)
        ):
            return False
    return not private.is_watched()


def need_derivatives(tensors: tuple[Any, ...]) -> bool:
    if private.forward_mode_is_on():
        return True
    for tensor in tensors:
        if tensor is not None and tensor.requires_grad:
            return torch.is_grad_enabled()
    return False


def _primal(tensor: Tensor) -> Any:
    """There is only one level, but the default does not find it in a compiled graph."""
    return forward_ad.unpack_dual(tensor, level=0).primal  # type: ignore[no-untyped-call]


class _Rules:
    """A description's methods, with the arguments that autograd.Function gives."""

    def __init__(self, framework: Framework, operation: Operation) -> None:
        self.framework, self.operation = framework, operation
        self.count = len(operation.arrays)
        self.kept_places = [(operation.names + operation.outputs).index(x) for x in operation.keeps]

    def grouped(self, flat: tuple[Any, ...]) -> tuple[Any, ...]:
        """An operator takes the settings one by one."""
        return *flat[: self.count], self.operation.settings(*flat[self.count :])

    def fake(self, *arguments: Any) -> Any:
        like = arguments[0]
        if self.operation.results_on_host:
            like = torch.empty(0, device="cpu")
        results = self.operation.results(self.framework, *arguments)
        depends_on_data = any(length is None for shape, _ in results for length in shape)
        unknown: Any = torch.library.get_ctx().new_dynamic_size() if depends_on_data else None
        outputs = tuple(
            self.framework.empty([unknown if n is None else n for n in shape], dtype, like)
            for shape, dtype in results
        )
        return outputs if len(outputs) > 1 else outputs[0]

    def _needed(self, ctx: Any) -> list[str]:
        return list(compress(self.operation.names, ctx.needs_input_grad))

    def setup_context(self, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        operation, outputs = self.operation, output if isinstance(output, tuple) else (output,)
        if constants := outputs[operation.differentiable :]:
            ctx.mark_non_differentiable(*constants)
        ctx.settings = inputs[-1]
        if operation.keeps_shapes:
            given = [
                pair for pair in zip(operation.names, inputs, strict=False) if pair[1] is not None
            ]
            ctx.shapes = {name: array.shape for name, array in given}
            ctx.dtypes = {name: self.framework.dtype(array) for name, array in given}
        everything = inputs[:-1] + outputs
        kept = [everything[place] for place in self.kept_places]
        if not kept or (len(kept) == 1 and kept[0] is None):
            return
        ctx.save_for_forward(*kept)
        for name, user in operation.keeps_only_for.items():
            if user not in self._needed(ctx):
                kept[operation.keeps.index(name)] = None
        ctx.save_for_backward(*kept)

    def _saved(self, ctx: Any, tensors: Sequence[Tensor | None]) -> Saved:
        kept = dict(zip_longest(self.operation.keeps, tensors))
        saved = Saved(settings=ctx.settings, needed=self._needed(ctx), **kept)
        if self.operation.keeps_shapes:
            saved.shapes, saved.dtypes = ctx.shapes, ctx.dtypes
        return saved

    def backward(self, ctx: Any, gradient: Tensor, *_: Any) -> tuple[Any, ...]:
        saved = self._saved(ctx, ctx.saved_tensors)
        found = self.operation.backward(self.framework, saved, gradient)
        return tuple([found.get(x) if x in saved.needed else None for x in self.operation.names])

    def jvp(self, ctx: Any, *tangents: Any) -> Any:
        # PyTorch turns forward mode off here, which hides this arithmetic from an outer jvp.
        with private.forward_mode(True):
            primals = [x if x is None else _primal(x) for x in ctx.saved_tensors]
            saved = self._saved(ctx, primals)
            tangent = self.operation.jvp(self.framework, saved, *tangents[: self.count])
        constants = (None,) * (len(self.operation.outputs) - 1)
        return (tangent, *constants) if constants else tangent

    def vmap(self, info: Any, axes: tuple[int | None, ...], *arguments: Any) -> Any:
        size, axes = info.batch_size, axes[: self.count]
        outputs, axis = self.operation.batch(self.framework, size, axes, *arguments)
        return outputs, (axis,) * len(outputs) if isinstance(outputs, tuple) else axis


def _define(rules: _Rules) -> Callable[..., Any]:
    operation, name = rules.operation, f"geodet::{rules.operation.name}"
    tags = [torch.Tag.pt2_compliant_tag]
    # Inductor keeps an operator that waits for the GPU out of its CUDA graphs, if it is told.
    if operation.waits and hasattr(torch.Tag, "cudagraph_unsafe"):
        tags.append(torch.Tag.cudagraph_unsafe)
    _LIBRARY.define(schema_of(operation), tags=tuple(tags))
    for key in ("CPU", "CUDA"):
        _LIBRARY.impl(
            name, lambda *flat: operation.compute(rules.framework, *rules.grouped(flat)), key
        )
    torch.library.register_fake(name, lambda *flat: rules.fake(*rules.grouped(flat)), lib=_LIBRARY)
    operator: Callable[..., Any] = getattr(torch.ops.geodet, str(operation.name)).default
    return operator


def _function(rules: _Rules, **methods: Callable[..., Any]) -> Any:
    if rules.operation.differentiable:
        methods["backward"] = lambda ctx, *gradients: (*rules.backward(ctx, *gradients), None)
        methods["jvp"] = rules.jvp
    body = {key: staticmethod(method) for key, method in methods.items()}
    return type(str(rules.operation.name), (torch.autograd.Function,), body)


def _scalar(number: Any) -> Tensor:
    if isinstance(number, torch.SymInt):
        return torch.full((), number, dtype=torch.int64, device="cpu")
    return torch.as_tensor(number, device="cpu")


def traced(numbers: Any) -> Any:
    """torch.tensor would read each symbolic number, and so compile anew for each of its values."""
    if not private.is_watched():
        return numbers
    if not isinstance(numbers, list | tuple):
        return _scalar(numbers) if isinstance(numbers, torch.SymInt) else numbers
    if any(isinstance(number, torch.SymInt | Tensor) for number in numbers):
        return torch.stack([_scalar(number) for number in numbers])
    return numbers


def _as_constant(array: Any) -> Tensor | None:
    if isinstance(array := traced(array), Tensor):
        return array.detach()
    return None if array is None else torch.tensor(array, device="cpu")


def register(framework: Framework, operation: Operation) -> Callable[..., Any]:
    """Defines its operator, and gives the function that applies it in every mode."""
    if operation.name is None:
        return lambda *arguments: operation.compute(framework, *arguments)
    rules, compute = _Rules(framework, operation), operation.compute
    operator = _define(rules)

    def dispatch(*arguments: Any) -> Any:
        with private.below_autograd():
            return operator(*arguments[:-1], *arguments[-1])

    # torch.func needs a separate setup_context, which makes every call inspect a signature.
    general = _function(rules, forward=dispatch, setup_context=rules.setup_context, vmap=rules.vmap)
    _LIBRARY.impl(operator, lambda *x: general.apply(*rules.grouped(x)), private.TRANSFORM_KEY)

    def apply_to_constants(*arguments: Any) -> Any:
        if are_plain(arguments[:-1]) and not private.transforms_are_active():
            return compute(framework, *arguments)
        return operator(*map(_as_constant, arguments[:-1]), *arguments[-1])

    if not operation.differentiable:
        return apply_to_constants

    def forward_and_set_up(ctx: Any, *arguments: Any) -> Any:
        output = (
            compute(framework, *arguments) if are_plain(arguments[:-1]) else dispatch(*arguments)
        )
        rules.setup_context(ctx, arguments, output)
        return output

    quick = _function(rules, forward=forward_and_set_up)

    def record(*flat: Any) -> Any:
        arguments = rules.grouped(flat)
        return (quick.apply if need_derivatives(arguments[:-1]) else dispatch)(*arguments)

    _LIBRARY.impl(operator, record, "Autograd")

    def apply(*arguments: Any) -> Any:
        if private.transforms_are_active():
            return general.apply(*arguments)
        tensors = arguments[:-1]
        if need_derivatives(tensors):
            return quick.apply(*arguments)
        if are_plain(tensors):
            return compute(framework, *arguments)
        return operator(*tensors, *arguments[-1])

    return apply

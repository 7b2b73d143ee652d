"""Registers a kernel as a PyTorch operator with all of its rules.

An operator's registered gradient serves torch.export and direct calls, but has no forward mode and
does not work under torch.func. An autograd.Function has both. So each set of rules is used twice.
The dispatcher and a Function each cost about as much as a small transform, so a call goes through
them only if it needs to.
"""

from collections.abc import Callable
from typing import Any, Protocol

import torch
from torch.autograd import forward_ad

_LIBRARY: Any = torch.library.Library("geodet", "DEF")  # type: ignore[no-untyped-call]
_C: Any = torch._C
_PLAIN_TYPES = (torch.Tensor, torch.nn.Parameter)


def define(schema: str, *, waits: bool) -> None:
    """Inductor keeps an operator that waits for the GPU out of its CUDA graphs, if it is told."""
    tags = [torch.Tag.pt2_compliant_tag]
    if waits and hasattr(torch.Tag, "cudagraph_unsafe"):
        tags.append(torch.Tag.cudagraph_unsafe)
    _LIBRARY.define(schema, tags=tuple(tags))


class Rules(Protocol):
    """As in autograd.Function. The arguments are `tensors` tensors, then one `settings` tuple.

    In the schema, the tuple's fields follow the tensors. `backward` gives one gradient for each
    tensor. `fake` gives an output of the right shape, dtype and device. Rules whose kernel waits
    for the GPU have a true `waits`.
    """

    schema: str
    tensors: int
    settings: Any

    def kernel(self, *arguments: Any) -> Any: ...
    def fake(self, *arguments: Any) -> Any: ...
    def setup_context(self, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None: ...
    def backward(self, ctx: Any, *gradients: Any) -> tuple[Any, ...]: ...
    def jvp(self, ctx: Any, *tangents: Any) -> Any: ...
    def vmap(self, info: Any, in_dims: tuple[int | None, ...], *arguments: Any) -> Any: ...


def _are_plain(tensors: tuple[Any, ...]) -> bool:
    """Whether the dispatcher would only call the kernel: ordinary memory, and nobody tracing."""
    for it in tensors:
        if it is not None and not (
            type(it) in _PLAIN_TYPES
            and (it.is_cuda or it.is_cpu)
            and _C._has_storage(it)
            and not (it.is_conj() or it.is_neg() or it._is_zerotensor())
        ):
            return False
    return not (
        _C._len_torch_dispatch_stack() or _C._len_torch_function_stack() or _C._is_tracing()
    )


def _need_derivatives(tensors: tuple[Any, ...]) -> bool:
    if forward_ad._current_level >= 0:
        return True
    for it in tensors:
        if it is not None and it.requires_grad:
            return torch.is_grad_enabled()
    return False


def may_differentiate(tensor: torch.Tensor) -> bool:
    return bool(_C._are_functorch_transforms_active()) or _need_derivatives((tensor,))


def _define_operator(rules: Rules) -> Callable[..., Any]:
    name = rules.schema.partition("(")[0]
    qualified = f"geodet::{name}"
    no_gradients = (None,) * len(rules.settings._fields)

    def grouped(flat: tuple[Any, ...]) -> tuple[Any, ...]:
        return *flat[: rules.tensors], rules.settings(*flat[rules.tensors :])

    define(rules.schema, waits=getattr(rules, "waits", False))
    for key in ("CPU", "CUDA"):
        _LIBRARY.impl(name, lambda *flat: rules.kernel(*grouped(flat)), key)
    torch.library.register_fake(qualified, lambda *flat: rules.fake(*grouped(flat)), lib=_LIBRARY)
    torch.library.register_autograd(
        qualified,
        lambda ctx, *gradients: rules.backward(ctx, *gradients) + no_gradients,
        setup_context=lambda ctx, inputs, output: rules.setup_context(ctx, grouped(inputs), output),
        lib=_LIBRARY,
    )
    torch.library.register_vmap(
        qualified, lambda info, dims, *flat: rules.vmap(info, dims, *grouped(flat)), lib=_LIBRARY
    )
    operator: Callable[..., Any] = getattr(torch.ops.geodet, name).default
    return operator


def register(rules: Rules) -> Callable[..., Any]:
    """Gives the operator as a function that is differentiable in every mode."""
    operator = _define_operator(rules)

    def dispatch(*arguments: Any) -> Any:
        with _C._AutoDispatchBelowAutograd():
            return operator(*arguments[:-1], *arguments[-1])

    def forward(*arguments: Any) -> Any:
        return (rules.kernel if _are_plain(arguments[:-1]) else dispatch)(*arguments)

    def forward_and_set_up(ctx: Any, *arguments: Any) -> Any:
        output = forward(*arguments)
        rules.setup_context(ctx, arguments, output)
        return output

    def function(**methods: Callable[..., Any]) -> Any:
        methods["backward"] = lambda ctx, *gradients: (*rules.backward(ctx, *gradients), None)
        methods["jvp"] = rules.jvp
        body = {key: staticmethod(method) for key, method in methods.items()}
        return type(rules.schema.partition("(")[0], (torch.autograd.Function,), body)

    # torch.func needs a separate setup_context, which makes every call inspect a signature.
    general = function(forward=dispatch, setup_context=rules.setup_context, vmap=rules.vmap)
    quick = function(forward=forward_and_set_up)

    def apply(*arguments: Any) -> Any:
        if _C._are_functorch_transforms_active():
            return general.apply(*arguments)
        tensors = arguments[:-1]
        if _need_derivatives(tensors):
            return quick.apply(*arguments)
        if _are_plain(tensors):
            return rules.kernel(*arguments)
        return operator(*tensors, *arguments[-1])

    return apply


def batch_first(tensor: torch.Tensor, dim: int | None, size: int) -> torch.Tensor:
    """For vmap rules: the tensor with the mapped dimension in front, whether it had one or not."""
    return tensor.expand(size, *tensor.shape) if dim is None else tensor.movedim(dim, 0)


def expand_mapped(tensor: torch.Tensor, dim: int | None, shape: tuple[int, ...]) -> torch.Tensor:
    """For vmap rules: expands to `shape`, whose first dimension is the mapped one."""
    tensor = batch_first(tensor, dim, shape[0])
    return tensor[(slice(None), *(None,) * (len(shape) - tensor.ndim))].expand(shape)


def save(ctx: Any, settings: Any, *tensors: torch.Tensor | None) -> None:
    """For setup_context rules: keeps these for both modes."""
    ctx.settings = settings
    ctx.save_for_backward(*tensors)
    ctx.save_for_forward(*tensors)


def map_by_loop(
    apply: Callable[..., Any], size: int, in_dims: tuple[int | None, ...], *arguments: Any
) -> Any:
    """A vmap rule for a kernel that takes no batch."""
    *tensors, settings = arguments

    def item_of(tensor: Any, dim: int | None, item: int) -> Any:
        if dim is None:
            return tensor
        # An empty batch takes its result's shape from an item of zeros.
        return tensor.select(dim, item) if size else tensor.sum(dim, dtype=tensor.dtype)

    results = [
        apply(*(item_of(*pair, item) for pair in zip(tensors, in_dims, strict=False)), settings)
        for item in range(size or 1)
    ]
    if isinstance(results[0], tuple):
        outputs = tuple(torch.stack(it)[:size] for it in zip(*results, strict=True))
        return outputs, (0,) * len(outputs)
    return torch.stack(results)[:size], 0

"""Registers a kernel as a PyTorch operator with all of its rules.

An operator's registered gradient serves torch.export and direct calls, but has no forward mode and
does not work under torch.func. An autograd.Function has both. So each set of rules is used twice.
"""

from collections.abc import Callable
from typing import Any, Protocol

import torch

_LIBRARY = torch.library.Library("geodet", "DEF")  # type: ignore[no-untyped-call]
_under_torch_func: Callable[[], bool] = getattr(
    torch._C, "_are_functorch_transforms_active", lambda: True
)


class Rules(Protocol):
    """As in autograd.Function. `fake` gives an output of the right shape, dtype and device."""

    schema: str

    def kernel(self, *arguments: Any) -> Any: ...
    def fake(self, *arguments: Any) -> Any: ...
    def setup_context(self, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None: ...
    def backward(self, ctx: Any, *gradients: Any) -> Any: ...
    def jvp(self, ctx: Any, *tangents: Any) -> Any: ...
    def vmap(self, info: Any, in_dims: tuple[int | None, ...], *arguments: Any) -> Any: ...


def register(rules: Rules) -> Callable[..., Any]:
    """Gives the operator as a function that is differentiable in every mode."""
    name = rules.schema.partition("(")[0]
    _LIBRARY.define(rules.schema, tags=(torch.Tag.pt2_compliant_tag,))  # type: ignore[no-untyped-call]
    for key in ("CPU", "CUDA"):
        _LIBRARY.impl(name, rules.kernel, key)  # type: ignore[no-untyped-call]
    qualified = f"geodet::{name}"
    torch.library.register_fake(qualified, rules.fake, lib=_LIBRARY)
    torch.library.register_autograd(
        qualified, rules.backward, setup_context=rules.setup_context, lib=_LIBRARY
    )
    torch.library.register_vmap(qualified, rules.vmap, lib=_LIBRARY)
    operator = getattr(torch.ops.geodet, name).default

    def forward(*arguments: Any) -> Any:
        with torch._C._AutoDispatchBelowAutograd():
            return operator(*arguments)

    def forward_and_set_up(ctx: Any, *arguments: Any) -> Any:
        output = forward(*arguments)
        rules.setup_context(ctx, arguments, output)
        return output

    def function(**methods: Callable[..., Any]) -> Any:
        methods.update(backward=rules.backward, jvp=rules.jvp)
        body = {key: staticmethod(method) for key, method in methods.items()}
        return type(name, (torch.autograd.Function,), body)

    # torch.func needs a separate setup_context, which makes every call inspect a signature.
    general = function(forward=forward, setup_context=rules.setup_context, vmap=rules.vmap)
    quick = function(forward=forward_and_set_up)

    def apply(*arguments: Any) -> Any:
        return (general if _under_torch_func() else quick).apply(*arguments)

    return apply


def batch_first(tensor: torch.Tensor, dim: int | None, size: int) -> torch.Tensor:
    """For vmap rules: the tensor with the mapped dimension in front, whether it had one or not."""
    return tensor.expand(size, *tensor.shape) if dim is None else tensor.movedim(dim, 0)

"""What the rules of the sphere's operators share."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from geodet._tensors import TORCH
from geodet.sphere._dispatch import OPERATORS
from geodet.torch._operators import batch_first, register, save


class SphereRules(ABC):
    """By default, the operator is linear in its first tensor, and takes any batch in front."""

    schema: str
    settings: Any
    tensors = 1

    def __init__(self, run: Callable[..., Any]) -> None:
        self.kernel = functools.partial(run, TORCH)
        self.apply = OPERATORS[run] = register(self)

    @abstractmethod
    def fake(self, *arguments: Any) -> Any: ...

    def transposed(self, it: Any) -> Any:
        """The settings that give the gradient, or None if there is none."""
        return None

    def setup_context(self, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        if self.tensors > 1 and inputs[1] is not None:
            save(ctx, inputs[-1], inputs[1])
        else:
            ctx.settings = inputs[-1]

    def backward(self, ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        it = self.transposed(ctx.settings)
        gradient = None if it is None else self.again(ctx, gradients[0], it)
        return gradient, *(None,) * (self.tensors - 1)

    def jvp(self, ctx: Any, *tangents: Any) -> Any:
        if self.transposed(ctx.settings) is None:
            return None
        return self.again(ctx, tangents[0], ctx.settings)

    def again(self, ctx: Any, source: Any, it: Any) -> Any:
        return self.apply(source, *(ctx.saved_tensors or (None,) * (self.tensors - 1)), it)

    def vmap(self, info: Any, in_dims: tuple[int | None, ...], *arguments: Any) -> Any:
        pairs = zip(arguments[:-1], in_dims, strict=False)
        return self.apply(*(batch_first(*it, info.batch_size) for it in pairs), arguments[-1]), 0

"""Sends tensors through PyTorch operators, and other arrays straight to the same kernels."""

import functools
import sys
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from geodet._arrays import Array, Framework, adopt, beside, is_tensor, working_dtype
from geodet.sphere._grids import Grid

P = ParamSpec("P")
R = TypeVar("R")

FUNCTIONS: dict[str, Callable[..., Any]] = {}
OPERATORS: dict[Callable[..., Any], Callable[..., Any]] = {}
"""By their kernels. geodet.torch fills it."""


def plain(value: Any) -> Any:
    """As a compiled graph can hold it."""
    return value.key if isinstance(value, Grid) else value


def one_node(function: Callable[P, R]) -> Callable[P, R]:
    """Makes Dynamo put a call in its graph whole, since it cannot trace the checks or the rules.

    The next stage of the compiler traces through it to the operators.
    """
    name = function.__name__
    FUNCTIONS[name] = function

    def call(*arguments: Any, **keywords: Any) -> Any:
        torch = sys.modules.get("torch")
        if torch is None or not torch.compiler.is_dynamo_compiling():
            with beside(*arguments, *keywords.values()):
                return function(*arguments, **keywords)
        import geodet.torch._sphere_ops as operators

        keywords = {key: plain(it) for key, it in keywords.items()}
        return operators.call(name, *[plain(it) for it in arguments], **keywords)

    # Dynamo limits the compilations of each code object, so the functions must not share one.
    call.__code__ = call.__code__.replace(co_name=name)
    return functools.wraps(function)(call)


def gather(**arrays: Array) -> tuple[Framework, list[Array]]:
    """`adopt`, for tensors too."""
    first = next(iter(arrays.values()))
    if not is_tensor(first):
        return adopt(**arrays)
    from geodet._tensors import TORCH, expect_tensor_beside

    for name, it in arrays.items():
        if it is not None:
            expect_tensor_beside(name, it, first)
    return TORCH, list(arrays.values())


def widened(framework: Framework, name: str, array: Array, kind: str) -> Array:
    """This happens outside the operators, so that autograd narrows the gradient again."""
    return framework.contiguous(array, working_dtype(name, framework.dtype(array), kind))


def apply(kernel: Callable[..., Any], framework: Framework, *arguments: Any) -> Any:
    """The arguments are arrays, and then the settings."""
    if not is_tensor(arguments[0]):
        return kernel(framework, *arguments)
    import geodet.torch  # noqa: F401

    return OPERATORS[kernel](*arguments)

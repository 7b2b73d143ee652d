"""What each framework needs around a public function."""

import functools
import sys
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from geodet._frameworks.registry import TRACEABLE
from geodet._ops.grids import Grid

P = ParamSpec("P")
R = TypeVar("R")


def _plain(value: Any) -> Any:
    """As a compiled graph can hold it."""
    return value.key if isinstance(value, Grid) else value


def _has_torch() -> bool:
    return sys.modules.get("torch") is not None


# What torch.compiler.assume_constant_result sets, without importing PyTorch. Dynamo would otherwise
# walk sys.modules, and fail when its own lazy imports change that meanwhile.
vars(_has_torch)["_dynamo_marked_constant"] = True


def _is_compiling() -> bool:
    if not _has_torch():
        return False
    import torch

    return torch.compiler.is_dynamo_compiling()


def give_own_code(wrapper: Any, name: str) -> None:
    """Dynamo limits the compilations of each code object, so wrappers must not share one."""
    wrapper.__code__ = wrapper.__code__.replace(co_name=name)


def _wrap(function: Callable[P, R], name: str | None) -> Callable[P, R]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        if _is_compiling():
            import torch

            import geodet._frameworks.torch_compiler as compiler

            values = [*arguments, *keywords.values()]
            if name is None or not any(isinstance(value, torch.Tensor) for value in values):
                return compiler.outside_graph(function, *arguments, **keywords)
            keywords = {key: _plain(value) for key, value in keywords.items()}
            return compiler.as_one_node(name, *[_plain(value) for value in arguments], **keywords)
        if cupy := sys.modules.get("cupy"):
            for value in (*arguments, *keywords.values()):
                if isinstance(value, cupy.ndarray):
                    with value.device:  # CuPy computes on the current one
                        return function(*arguments, **keywords)
        return function(*arguments, **keywords)

    give_own_code(call, function.__name__)
    return functools.wraps(function)(call)


def entry(function: Callable[P, R]) -> Callable[P, R]:
    """For one that a compiler can trace: from arrays, grids and plain values to arrays."""
    name = f"{function.__module__}.{function.__qualname__}"
    TRACEABLE[name] = function
    return _wrap(function, name)


def eager_entry(function: Callable[P, R]) -> Callable[P, R]:
    """For one that ends a compiled graph."""
    return _wrap(function, None)

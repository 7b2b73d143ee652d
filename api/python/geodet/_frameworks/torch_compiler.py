"""How Dynamo sees the public functions. Importing this loads the compiler."""

from collections.abc import Callable
from typing import Any

import torch

from geodet._frameworks.registry import TRACEABLE


@torch.compiler.disable  # type: ignore[untyped-decorator]
def outside_graph(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    return function(*arguments, **keywords)


# Dynamo can trace neither the checks nor a Function with a jvp. It puts this in its graph whole,
# and the compiler's next stage traces through it to the operators.
@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def as_one_node(function: str, /, *arguments: Any, **keywords: Any) -> Any:
    # Where a size that depends on the data ends the graph, Dynamo would trace this call's insides.
    return outside_graph(TRACEABLE[function], *arguments, **keywords)

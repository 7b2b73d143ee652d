"""TorchScript cannot read the stand-in's Python, so it is shown a call of an operator instead."""

import functools
import inspect
import linecache
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

_LIBRARY: Any = torch.library.Library("geodet_scatter", "DEF")  # type: ignore[no-untyped-call]
_TYPES = {
    Tensor: "Tensor",
    Tensor | None: "Tensor?",
    tuple[Tensor, Tensor]: "(Tensor, Tensor)",
    int: "int",
    int | None: "int?",
    float: "float",
    bool: "bool",
    str: "str",
}


@functools.cache
def _caller(name: str, signature: inspect.Signature) -> Any:
    arguments = ", ".join(signature.parameters)
    source = f"def {name}{signature}:\n    return torch.ops.geodet_scatter.{name}({arguments})\n"
    file = f"<geodet_scatter.{name}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    names = {"torch": torch, "__name__": __name__}
    exec(compile(source, file, "exec"), names)
    return names[name]


def make_scriptable(function: Callable[..., Any]) -> None:
    name, signature = function.__name__, inspect.signature(function)
    parameters = [f"{_TYPES[one.annotation]} {one.name}" for one in signature.parameters.values()]
    schema = f"{name}({', '.join(parameters)}) -> {_TYPES[signature.return_annotation]}"
    # Conservative, because a call may write to `out` and return it.
    _LIBRARY.define(schema, alias_analysis="CONSERVATIVE")
    _LIBRARY.impl(name, function, "CompositeImplicitAutograd")
    vars(function)["__prepare_scriptable__"] = lambda: _caller(name, signature)

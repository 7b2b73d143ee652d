"""PyTorch's tile reductions. This is read during PyTorch's own import, so it cannot use it."""

import importlib
from types import ModuleType


def _proper() -> ModuleType:
    return importlib.import_module("geodet.compat._adapters._symmetric_memory")


def _await_first_use(operators: ModuleType) -> None:
    """A program can reach the operators without importing the module that they belong to."""

    def on_first_use(name: str) -> object:
        if not name.endswith("tile_reduce"):
            raise AttributeError(name)
        _proper().serve_operators()
        return getattr(operators, name)

    vars(operators)["__getattr__"] = on_first_use
    # One that was looked up earlier is never asked for again.
    if any(name.endswith("tile_reduce") for name in vars(operators)):
        _proper().serve_operators()


def adapt(module: ModuleType) -> None:
    if module.__name__ == "torch._ops":
        _await_first_use(module.ops.symm_mem)
    else:
        _proper().serve_operators()
        _proper().serve_memory(module)

"""The `testing` module that torch_scatter and torch_cluster both have."""

from typing import Any

import torch

from geodet.compat._redirect.supplying import add_module

WIDE_FLOATS = [torch.float32, torch.float64]


def _tensor(x: Any, dtype: torch.dtype, device: torch.device) -> torch.Tensor | None:
    return x if x is None else torch.tensor(x, dtype=dtype, device=device)


def _on_demand(name: str) -> list[torch.device]:
    """Asking for the GPUs at import would make them unusable in forked processes."""
    if name != "devices":
        raise AttributeError(name)
    return [torch.device(one) for one in ("cpu", "cuda:0")[: 1 + torch.cuda.is_available()]]


def add_testing(package: str, **own: Any) -> None:
    dtypes = [torch.float16, torch.bfloat16, *WIDE_FLOATS, torch.int32, torch.int64]
    shared = {"dtypes": dtypes, "tensor": _tensor, "__getattr__": _on_demand}
    add_module(f"{package}.testing", shared | own)

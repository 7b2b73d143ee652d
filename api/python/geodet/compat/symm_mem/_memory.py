"""The calls that come before a reduction. geodet needs no special memory, so they do little."""

from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from geodet._checks import choose
from geodet._errors import ArgumentError, UnsupportedError
from geodet._frameworks.torch_private import group_named


def group_of(group: Any) -> Any:
    if isinstance(group, dist.ProcessGroup):
        return group
    try:
        return group_named(group)
    except (RuntimeError, TypeError):
        raise ArgumentError(f"group is {group!r}, expected a process group's name") from None


class Handle:
    """What is left of PyTorch's handle when the memory is not shared."""

    def __init__(self, group: Any) -> None:
        self._group = group
        self.rank: int = group.rank()
        self.world_size: int = group.size()
        self.multicast_ptr = 0

    def barrier(self, channel: int = 0, timeout_ms: int = 0) -> None:
        dist.barrier(self._group)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise UnsupportedError(
            f"{name} needs symmetric memory, but this is ordinary memory for tile reductions"
        )


def set_backend(name: str) -> None:
    """Accepts the `name` of any of PyTorch's back ends, which does not change the results."""
    choose("name", name, dict.fromkeys(("NVSHMEM", "CUDA", "NCCL"), 0))


def empty(*size: Any, dtype: torch.dtype | None = None, device: Any = None) -> Tensor:
    """Gives an ordinary tensor of that size, dtype and device, in place of symmetric memory."""
    return torch.empty(*size, dtype=dtype, device=device)


def rendezvous(tensor: Tensor, group: Any) -> Handle:
    """Gives a handle with the rank, size and barrier of `group`, a process group or its name."""
    return Handle(group_of(group))

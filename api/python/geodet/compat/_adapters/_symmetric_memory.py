"""Gives PyTorch geodet's tile reductions, and ordinary memory where NVSHMEM cannot give its own."""

import functools
import glob
import json
import os
import socket
from types import ModuleType
from typing import Any, NamedTuple

import torch
import torch.distributed as dist

from geodet._errors import CaptureError
from geodet._frameworks.torch_private import has_multicast, store_of
from geodet.compat import symm_mem
from geodet.compat._redirect.replacing import Function, rebind
from geodet.compat._redirect.tally import count
from geodet.compat.symm_mem._operators import IN_GRAPHS


class Place(NamedTuple):
    """Where a rank runs."""

    host: str
    gpu: str
    reaches_peers: bool
    has_rdma: bool


def nvshmem_connects(places: list[Place]) -> bool:
    """Where it does not, it ends the process, so it cannot simply be tried."""
    if len(places) == 1 or len({place.gpu for place in places}) < len(places):
        return False
    by_peer_access = len({place.host for place in places}) == 1
    by_peer_access &= all(place.reaches_peers for place in places)
    return by_peer_access or all(place.has_rdma for place in places)


def _places(gpu: int) -> list[Place]:
    """Of all ranks, which NVSHMEM's first allocation would also wait for."""
    others = [other for other in range(torch.cuda.device_count()) if other != gpu]
    own = Place(
        socket.gethostname(),
        str(torch.cuda.get_device_properties(gpu).uuid),
        not others or any(torch.cuda.can_device_access_peer(gpu, other) for other in others),
        bool(glob.glob("/sys/class/infiniband/*") or glob.glob("/sys/class/cxi/*")),
    )
    store = store_of(dist.group.WORLD)
    store.set(f"geodet/place/{dist.get_rank()}", json.dumps(own))
    keys = [f"geodet/place/{rank}" for rank in range(dist.get_world_size())]
    return [Place(*json.loads(store.get(key))) for key in keys]


class _Memory:
    """PyTorch's own functions, wherever they work."""

    def __init__(self, module: ModuleType) -> None:
        self._theirs = dict(vars(module))
        self._wants_nvshmem = os.environ.get("TORCH_SYMMMEM") == "NVSHMEM"
        self._has_nvshmem = self._theirs.get("is_nvshmem_available", bool)
        self._connects: bool | None = None

    def _on_gpu_is_ordinary(self, device: torch.device) -> bool:
        if "empty" not in self._theirs or (self._wants_nvshmem and not self._has_nvshmem()):
            return True
        if not (self._wants_nvshmem and dist.is_initialized()):
            return False
        if self._connects is None:
            gpu = torch.cuda.current_device() if device.index is None else device.index
            self._connects = nvshmem_connects(_places(gpu))
        return not self._connects

    def _choose(self, name: str, device: torch.device) -> Function:
        if device.type == "cpu" or (device.type == "cuda" and self._on_gpu_is_ordinary(device)):
            count(f"symm_mem.{name}")
            ours: Function = getattr(symm_mem, name)
            return ours
        theirs: Function = self._theirs[name]
        return theirs

    def set_backend(self, name: str) -> None:
        if name != "NVSHMEM" or self._has_nvshmem():
            self._theirs.get("set_backend", symm_mem.set_backend)(name)
        self._wants_nvshmem = name == "NVSHMEM"

    def empty(self, *size: Any, dtype: Any = None, device: Any = None) -> Any:
        where = torch.get_default_device() if device is None else torch.device(device)
        return self._choose("empty", where)(*size, dtype=dtype, device=device)

    def rendezvous(self, tensor: torch.Tensor, group: Any) -> Any:
        return self._choose("rendezvous", tensor.device)(tensor, group)


def _with_sharp(name: str, theirs: Function, *arguments: Any) -> None:
    if not has_multicast(arguments[1].device.index):
        raise CaptureError(
            f"{name} cannot be captured in a CUDA graph without NVLink SHARP; "
            "use geodet.ranks.TilePlan"
        )
    theirs(*arguments)


@functools.cache
def serve_operators() -> None:
    """Ours take the names in Python alone, so that PyTorch's can still be called."""
    operators = torch.ops.symm_mem
    replacements: dict[Any, Any] = {}
    vars(operators).pop("__getattr__", None)
    for name in ("tile_reduce", "multi_root_tile_reduce"):
        ours = getattr(torch.ops.geodet_symm_mem, name)
        if theirs := getattr(operators, name, None):
            IN_GRAPHS[name] = functools.partial(_with_sharp, name, theirs)
            replacements |= {theirs: ours, theirs.default: ours.default}
        setattr(operators, name, ours)
    rebind(replacements)


def serve_memory(module: ModuleType) -> None:
    memory, replacements = _Memory(module), {}
    for name in ("set_backend", "empty", "rendezvous"):
        if name in vars(module):
            replacements[vars(module)[name]] = getattr(memory, name)
        setattr(module, name, getattr(memory, name))
    rebind(replacements)

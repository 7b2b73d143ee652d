"""The library's communicator for each torch.distributed group."""

import contextlib
import ctypes
import os
import re
import weakref
from collections.abc import Iterator
from typing import Any, TypeAlias

import torch
import torch.distributed as dist

from geodet._abi import c
from geodet._errors import ArgumentError, BackendError, Error
from geodet._frameworks.torch import TORCH
from geodet.ranks._host_transport import host_transport
from geodet.ranks._signals import signals_deferred

Group: TypeAlias = Any
"""A torch.distributed.ProcessGroup, or None for the default one."""


def _destroy_in(process: int, handle: ctypes.c_void_p, transport: object) -> None:
    if os.getpid() == process:  # a forked worker must not end its parent's
        c.comm_destroy(handle)


class Communicator:
    """Over NCCL it is a communicator of our own, which can be aborted without harming the group."""

    def __init__(self, group: Group, like: Any, timeout: float = -1) -> None:
        self.rank: int = group.rank()
        self.ranks: int = group.size()
        self.handle = ctypes.c_void_p()
        self.gpu: int | None = None
        self.calls = 0  # that have succeeded and could have a derivative; the same on all ranks
        transport = None
        options = None if timeout < 0 else c.CommOptions.new(timeout=timeout)
        # get_backend says "undefined" for a group that was made with no name.
        if "nccl" in dist.get_backend_config(group) and torch.cuda.is_available():
            on_gpu = isinstance(like, torch.Tensor) and like.is_cuda
            self.gpu = TORCH.device(like) if on_gpu else torch.cuda.current_device()
            self._join_over_nccl(group, options)
        else:
            transport = host_transport(group)
            c.comm_create(transport, options, self.handle)
        self._end = weakref.finalize(self, _destroy_in, os.getpid(), self.handle, transport)

    def _join_over_nccl(self, group: Group, options: c.CommOptions | None) -> None:
        """A rank that fails still takes part in the collective that the others are in."""
        device, lacking, name = f"cuda:{self.gpu}", self.rank, c.NcclId()
        try:
            # PyTorch's own NCCL may be linked statically, so the library can lack one on any rank.
            c.transport_describe(b"nccl", ctypes.c_char_p())
            if self.rank == 0:
                c.nccl_id_create(name)
            lacking = self.ranks
        finally:
            first = torch.tensor(lacking, device=device)
            dist.all_reduce(first, dist.ReduceOp.MIN, group)
        if int(first) < self.ranks:
            raise BackendError(f"rank {int(first)} cannot load NCCL; its own error says why")
        own = torch.frombuffer(name, dtype=torch.uint8)
        shared = own.to(device)
        dist.broadcast(shared, dist.get_global_rank(group, 0), group)
        own.copy_(shared)
        c.comm_create_nccl(name, self.rank, self.ranks, self.gpu, options, self.handle)

    @contextlib.contextmanager
    def calling(self, function: str) -> Iterator[None]:
        """Around the whole of a public call, whose name the library's errors then carry."""
        with signals_deferred() if self.gpu is None else contextlib.nullcontext():
            try:
                yield
            except Error as error:
                error.args = (re.sub(r"^geodet_\w+", function, str(error)),)
                raise
            except (KeyboardInterrupt, SystemExit):
                self.abort()  # or this rank's next call could pair with the others' present one
                raise

    def agree_on_derivative(self, step: str, timeout: float = -1) -> None:
        """Autograd orders its steps on each rank alone, and leaves out those that a loss lacks."""
        if self._is_capturing():
            return
        try:
            c.comm_agree(self.handle, step.encode(), timeout)
        except Error as error:
            advice = "every rank must use each result in its loss, and differentiate in one order"
            # A disagreement must read the same on ranks that are in another call.
            error.args = (str(error) if isinstance(error, ArgumentError) else f"{error}; {advice}",)
            raise

    def abort(self) -> None:
        c.comm_abort(self.handle)

    @contextlib.contextmanager
    def sharing_errors(self, timeout: float = -1) -> Iterator[None]:
        """Around a rank's steps before a collective call. If they fail, the others' call does."""
        try:
            yield
        except Exception as error:
            reason = str(error).replace("\0", "").encode(errors="replace")
            try:
                c.comm_refuse(self.handle, reason, timeout)
            except ArgumentError as shared:
                raise shared from error
            raise

    def _is_capturing(self) -> bool:
        return self.gpu is not None and TORCH.is_capturing(self.gpu)

    def keep_if_captured(self) -> None:
        """NCCL ends a communicator only after its graphs, and we cannot tell when they go."""
        if self._is_capturing():
            self._end.detach()

    def wait(self, timeout: float) -> None:
        c.comm_wait(self.handle, 0 if self.gpu is None else TORCH.stream(self.gpu), timeout)


_communicators: "weakref.WeakKeyDictionary[Group, Communicator]" = weakref.WeakKeyDictionary()


def resolve(group: Group) -> Group:
    if not dist.is_initialized():
        raise ArgumentError("there is no process group; call init_process_group first")
    if group is None:
        return dist.group.WORLD
    if not isinstance(group, dist.ProcessGroup):
        raise ArgumentError(f"group is {group!r}, expected a process group that has this rank")
    return group


def communicator_for(group: Group, like: object) -> Communicator:
    """The first call on a group is collective. `like` is a tensor on the device to use."""
    group = resolve(group)
    if group not in _communicators:
        _communicators[group] = Communicator(group, like)
    return _communicators[group]


def seconds(timeout: float | None) -> float:
    """As the C library takes it."""
    if timeout is None:
        return -1
    if not isinstance(timeout, int | float) or not timeout > 0:
        raise ArgumentError(f"timeout is {timeout!r}, expected seconds above 0, or None")
    return timeout


def connect(group: Group = None, *, timeout: float | None = None) -> None:
    """Gives the group a new communicator on the current GPU, as its first call would.

    Call it on every rank.

    Args:
        group: A `torch.distributed` group. By default it is the whole world.
        timeout: The seconds that spread transforms, and calls that give none, wait for other ranks.
            The default is 600.
    """
    group = resolve(group)
    _communicators[group] = Communicator(group, None, seconds(timeout))


def wait(group: Group = None, *, timeout: float | None = None) -> None:
    """Waits for the current stream, and raises if a rank fails or the time runs out.

    Over NCCL, a plain synchronisation would wait for a dead rank for ever.

    Args:
        group: A `torch.distributed` group. By default it is the whole world.
        timeout: How many seconds to wait. By default it is the communicator's timeout.
    """
    communicator = _communicators.get(resolve(group))
    if communicator is not None:
        communicator.wait(seconds(timeout))


def close(group: Group = None) -> None:
    """Lets go of the group's communicator, so that its next call makes a new one.

    Call it on every rank. Plans and spread transforms that were made on the old one keep it.

    Args:
        group: A `torch.distributed` group. By default it is the whole world.
    """
    _communicators.pop(resolve(group), None)

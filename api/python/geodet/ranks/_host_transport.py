"""A geodet_transport over a group's own sends and receives of CPU tensors, as gloo has them."""

import ctypes
import time
import weakref
from datetime import timedelta
from typing import Any

import torch

from geodet._abi import c
from geodet._abi.loader import HOST

_TAG = 0x6E0D  # apart from the caller's own messages; MPI promises tags only up to 32767
_LONGEST_WAIT = 1e8  # seconds; stands for infinity


def _move(group: Any, exchange: c.Exchange, deadline: float) -> None:
    """Through buffers of its own, since gloo may still use them after a timeout."""
    pending = []
    arrivals = []
    for message in exchange.receives[: exchange.receive_count]:
        buffer = torch.empty(message.bytes, dtype=torch.uint8, device="cpu")
        pending.append(group.recv([buffer], message.peer, _TAG))
        arrivals.append((message, buffer))
    for message in exchange.sends[: exchange.send_count]:
        buffer = torch.empty(message.bytes, dtype=torch.uint8, device="cpu")
        ctypes.memmove(buffer.data_ptr(), message.data, message.bytes)
        pending.append(group.send([buffer], message.peer, _TAG))
    for work in pending:
        # Rounded up: gloo counts in milliseconds, and takes 0 for its own timeout.
        left = min(max(deadline - time.monotonic(), 0), _LONGEST_WAIT) + 0.002
        work.wait(timedelta(seconds=left))
    for message, buffer in arrivals:
        ctypes.memmove(message.data, buffer.data_ptr(), message.bytes)


def host_transport(group: Any) -> c.Transport:
    """It must outlive its communicator, and does not keep the group alive."""
    reference = weakref.ref(group)

    def exchange(_: int, given: Any, reason: Any, reason_bytes: int) -> int:
        deadline = time.monotonic() + given.contents.timeout
        try:
            if reference() is None:
                raise RuntimeError("the process group is gone")
            _move(reference(), given.contents, deadline)
        except BaseException as error:  # none can cross the C library
            text = (str(error) or repr(error)).encode()[: reason_bytes - 1] + b"\0"
            ctypes.memmove(reason, text, len(text))
            return c.STATUS["error-timeout" if time.monotonic() >= deadline else "error-transport"]
        return 0

    transport = c.Transport.new(rank=group.rank(), ranks=group.size(), device=HOST)
    transport.exchange = type(transport.exchange)(exchange)
    return transport

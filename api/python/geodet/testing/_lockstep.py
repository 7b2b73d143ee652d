"""Keeps a group's ranks in step around code that may raise on only some of them."""

import contextlib
import time
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist

from geodet._errors import TransportError
from geodet._frameworks.torch_private import store_of

_PATIENCE = 2  # seconds, after which ranks that have not come are taken to be stuck
_UNUSED_TAG = 0x6E0E


def _disconnect(group: Any) -> None:
    """Gloo has no abort, but closes a rank's connections when one of its waits runs out."""
    if "gloo" not in dist.get_backend_config(group):
        return
    for peer in set(range(group.size())) - {group.rank()}:
        with contextlib.suppress(RuntimeError):
            never_sent = group.recv([torch.empty(1, device="cpu")], peer, _UNUSED_TAG)
            never_sent.wait(timedelta(milliseconds=1))


@contextlib.contextmanager
def lockstep(group: Any, *, communicates: bool = False) -> Iterator[None]:
    """Ends with a barrier. If a rank raises inside, the others raise a TransportError.

    The ranks meet in the group's store, since a collective could pair with one that another rank
    is still in. If the block `communicates`, that rank may be waiting for the one that raised.
    """
    c10d: Any = dist
    group = group or dist.group.WORLD
    store = c10d.PrefixStore("geodet", store_of(group))
    step = c10d.PrefixStore(str(store.add(f"steps of {group.rank()}", 1)), store)

    def arrive() -> None:
        if step.add("arrivals", 1) == group.size():
            step.set("complete", "")

    try:
        yield
    except BaseException as error:
        own = f"rank {group.rank()} raised {error!r}"
        first = step.compare_set("failure", "", own).decode()
        was_cut_off = step.check(["disconnected"])
        arrive()
        deadline = time.monotonic() + (0 if was_cut_off else _PATIENCE)
        while communicates and not step.check(["complete"]):
            if time.monotonic() >= deadline:
                step.set("disconnected", "")
                _disconnect(group)
                break
            time.sleep(0.01)
        if was_cut_off and isinstance(error, Exception):
            raise TransportError(first) from error
        raise
    arrive()
    step.wait(["complete"])
    if step.check(["failure"]):
        raise TransportError(step.get("failure").decode())

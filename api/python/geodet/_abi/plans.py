"""The cache of plans: for each device, the most recently used, within a count and a size."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar

from geodet._checks import whole_number


class Plan(Protocol):
    """Destroyed with its last reference, so a call that is running keeps an evicted plan alive."""

    bytes: int


P = TypeVar("P", bound=Plan)


class PlanCache:
    def __init__(self) -> None:
        self.most_plans = 32
        self.most_bytes = 2 << 30
        self._recent: dict[int, OrderedDict[Hashable, Plan]] = {}
        # A graph may replay at any time, and nothing tells us when it is gone.
        self._captured: dict[tuple[int, Hashable], Plan] = {}
        self._newest: dict[int, tuple[Hashable, Plan]] = {}
        self._lock = threading.Lock()
        self._making: dict[int, threading.Lock] = {}
        self._followers: list[Callable[[int, int, bool], None]] = []

    def lead(self, follower: Callable[[int, int, bool], None]) -> None:
        """Another cache is told the limits from now on, and whether to drop everything."""
        self._followers.append(follower)
        follower(self.most_plans, self.most_bytes, False)

    def newest(self, device: int, key: Hashable) -> Any:
        """The plan if it was the last to be used, which needs no lock; else None."""
        newest_key, plan = self._newest.get(device, (None, None))
        return plan if newest_key == key else None

    def get(self, device: int, key: Hashable, make: Callable[[], P], capturing: bool) -> P:
        plan = self._find(device, key, capturing)
        if plan is None:
            # Making a plan is slow, so it must not hold up calls that have theirs.
            with self._making.setdefault(device, threading.Lock()):
                plan = self._find(device, key, capturing)
                if plan is None:
                    plan = make()
                    with self._lock:
                        self._recent.setdefault(device, OrderedDict())[key] = plan
                    self._find(device, key, capturing)
                    self.trim(spare_newest=True)
        return plan  # type: ignore[return-value]

    def _find(self, device: int, key: Hashable, capturing: bool) -> Plan | None:
        with self._lock:
            plans = self._recent.get(device)
            if plans is None or (plan := plans.get(key)) is None:
                return self._captured.get((device, key))
            if capturing:
                self._captured[device, key] = plans.pop(key)
            else:
                plans.move_to_end(key)
                self._newest[device] = key, plan
            return plan

    def trim(self, *, spare_newest: bool, everything: bool = False) -> None:
        evicted = []  # destroying waits for the GPU, so it happens after the lock is released
        with self._lock:
            self._newest = {}
            for plans in self._recent.values():
                while len(plans) > spare_newest and (
                    everything
                    or len(plans) > self.most_plans
                    or sum(plan.bytes for plan in plans.values()) > self.most_bytes
                ):
                    evicted.append(plans.popitem(last=False))
        for follower in self._followers:
            follower(self.most_plans, self.most_bytes, everything)

    def renew_locks(self) -> None:
        """After a fork, the thread that held a lock is gone."""
        self._lock = threading.Lock()
        self._making = {}


cache = PlanCache()
os.register_at_fork(after_in_child=cache.renew_locks)


def set_plan_limits(*, count: int | None = None, bytes: int | None = None) -> None:
    """Limits the plans that are kept for each device.

    The latest plan stays even if it is too large, and so does any that a CUDA graph has captured.

    Args:
        count: The most plans to keep, which is 32 at first.
        bytes: The most memory for them, which is 2 GiB at first.
    """
    most_plans = cache.most_plans if count is None else whole_number("count", count, 1)
    most_bytes = cache.most_bytes if bytes is None else whole_number("bytes", bytes)
    cache.most_plans, cache.most_bytes = most_plans, most_bytes
    cache.trim(spare_newest=True)


def clear_plans() -> None:
    """Frees every plan, except those that a CUDA graph has captured."""
    cache.trim(spare_newest=False, everything=True)

"""What a row of the benchmark is made of."""

import importlib
import os
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

Array = Any

# Twice the float32 contract, since the peer rounds too.
FLOAT32_BOUND = 1e-5


def float64_bound(lmax: int) -> float:
    """Likewise."""
    return 2e-15 * (lmax + 64)


class Check(NamedTuple):
    """One measure of how far a peer's result is from geodet's."""

    what: str
    difference: float
    bound: float

    def holds(self) -> bool:
        return self.difference <= self.bound  # false for a NaN


class Rival(NamedTuple):
    """A peer that is ready to run. Its tables and plans are made, and are not timed."""

    run: Callable[[], Array]
    compare: Callable[[Array, Array], list[Check]]
    """Takes geodet's result, then the peer's."""
    ours: Callable[[], Array] | None = None
    """geodet's call, if the peer's conventions need another than the row's."""


class Work(NamedTuple):
    run: Callable[[], Array]
    peers: Mapping[str, Callable[[Any], Rival | dict[str, Rival]]]
    """By the name of the module, which each is given. One with several methods names them."""


class Unsuited(Exception):
    """The peer cannot do this row, or not on this device."""


def expect_device(device: str, wanted: str) -> None:
    if device != wanted:
        raise Unsuited(f"compared only with --device {wanted}")


def threads() -> int:
    """As many as geodet takes on the host."""
    return int(os.environ.get("OMP_NUM_THREADS") or len(os.sched_getaffinity(0)))


def torch() -> ModuleType:
    """Rows on the CPU run without PyTorch."""
    return importlib.import_module("torch")


def on_device(array: Array, device: str) -> Array:
    return array if device == "cpu" else torch().as_tensor(array, device=device)


def noise(shape: tuple[int, ...], bits: int, device: str) -> Array:
    """Made on the device, since the host would take longer than all of a row's timings."""
    dtype = f"float{bits}"
    if device == "cpu":
        return np.random.default_rng(0).standard_normal(shape, np.dtype(dtype))
    random = torch().Generator(device).manual_seed(0)
    return torch().randn(shape, generator=random, dtype=getattr(torch(), dtype), device=device)


def on_host(array: Array) -> Array:
    return array.detach().cpu().numpy() if hasattr(array, "detach") else np.asarray(array)


def relative_l2(ours: Array, theirs: Array, bound: float, what: str = "relative L2") -> Check:
    if getattr(ours, "is_cuda", False) and getattr(theirs, "is_cuda", False):
        norm = torch().linalg.vector_norm
    else:
        ours, theirs, norm = on_host(ours), on_host(theirs), np.linalg.norm
    if ours.shape != theirs.shape:
        return Check(f"shape {tuple(theirs.shape)} against {tuple(ours.shape)}", 1, 0)
    return Check(what, float(norm(ours - theirs) / norm(ours)), bound)


def identical(ours: Array, theirs: Array) -> list[Check]:
    ours, theirs = on_host(ours), on_host(theirs)
    share = float(np.mean(ours != theirs)) if ours.shape == theirs.shape else 1
    return [Check("share of elements", share, 0)]

"""Transforms on latitude-longitude grids, and their peers."""

import contextlib
import math
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy as np

from geodet import sphere

from . import shtns
from .contest import (
    FLOAT32_BOUND,
    Array,
    Check,
    Rival,
    Work,
    float64_bound,
    noise,
    on_device,
    relative_l2,
    torch,
)

# TF32 rounds both factors of each product to 11 bits.
TF32_BOUND = 2e-3
# It sums in float32, and its vectors lose more digits near the poles, where it divides by the sine.
SHTNS_FLOAT32_BOUND = 1e-3


class _LatLon:
    """At the grid's own lmax."""

    def __init__(
        self, device: str, way: str, grid: sphere.Grid, batch: int, bits: int, **options: Any
    ) -> None:
        self.analyses, self.grid, self.options = way == "analysis", grid, options
        self.maps = noise((batch, *((2,) if options["spin"] else ()), *grid.shape), bits, device)
        self.input = self.maps if self.analyses else sphere.analysis(self.maps, grid, **options)

    def run(self) -> Array:
        transform = sphere.analysis if self.analyses else sphere.synthesis
        return transform(self.input, self.grid, **self.options)


def _roots(lmax: int) -> Array:
    """sqrt(l (l + 1)) for each packed coefficient, and 1 for l = 0, which no vector has."""
    degrees = np.arange(lmax + 1.0)
    roots = np.maximum(np.sqrt(degrees * (degrees + 1)), 1)
    return np.concatenate([roots[order:] for order in range(lmax + 1)])


def gauss(
    device: str, way: str, rings: int, longitudes: int, spin: int | None, batch: int, bits: int
) -> Work:
    """With packed coefficients."""
    row = _LatLon(device, way, sphere.Gauss(rings, longitudes), batch, bits, spin=spin or 0)

    def peer(library: shtns.Library) -> Rival:
        plan = library.plan(rings, longitudes, batch, bits)
        bound = SHTNS_FLOAT32_BOUND if bits == 32 else float64_bound(rings - 1)
        # E and B are these multiples of its spheroidal and toroidal coefficients.
        roots = on_device(_roots(rings - 1), device) if spin else 1
        factors = [roots, -roots] if spin else [1]

        def components(array: Array) -> list[Array]:
            return [array[:, 0], array[:, 1]] if spin else [array]

        maps = [plan.zeros((batch, longitudes, rings), "float") for _ in factors]
        sets = [plan.zeros((batch, math.comb(rings + 1, 2)), "complex") for _ in factors]
        for at, given in enumerate(components(row.input)):
            if row.analyses:
                maps[at][...] = given.swapaxes(1, 2)
            else:
                sets[at][...] = given / factors[at]

        def compare(ours: Array, _: None) -> list[Check]:
            if row.analyses:
                theirs = [part * factor for part, factor in zip(sets, factors, strict=True)]
            else:
                theirs = [part.swapaxes(1, 2) for part in maps]
            stack = np.stack if device == "cpu" else torch().stack
            return [relative_l2(ours, stack(theirs, 1) if spin else theirs[0], bound)]

        return Rival(plan.bind(row.analyses, maps, sets), compare)

    return Work(row.run, {"shtns": peer})


@contextlib.contextmanager
def _tf32(allowed: bool) -> Iterator[None]:
    before = torch().get_float32_matmul_precision()
    torch().set_float32_matmul_precision("high" if allowed else "highest")
    try:
        yield
    finally:
        torch().set_float32_matmul_precision(before)


def weather(
    device: str, way: str, latitudes: str, rings: int, longitudes: int, spin: int | None, batch: int
) -> Work:
    """In float32, with dense coefficients."""
    grid = (sphere.Gauss if latitudes == "gauss" else sphere.Equiangular)(rings, longitudes)
    row = _LatLon(device, way, grid, batch, 32, spin=spin or 0, layout="dense")

    def torch_harmonics(peer: ModuleType) -> Rival:
        from geodet.compat import torch_harmonics as compat

        name = f"{'' if row.analyses else 'Inverse'}Real{'Vector' if spin else ''}SHT"
        sizes = rings, longitudes, grid.lmax + 1, grid.lmax + 1
        kind = "legendre-gauss" if latitudes == "gauss" else latitudes
        module = getattr(peer, name)(*sizes, grid=kind).float().to(device)
        tensor = torch().as_tensor(row.input)

        def run() -> Array:
            with _tf32(device == "cuda"):
                return module(tensor)

        def compare(ours: Array, timed: Array) -> list[Check]:
            with _tf32(False):
                exact = relative_l2(ours, module(tensor), FLOAT32_BOUND, "relative L2 without TF32")
            return [exact, relative_l2(ours, timed, TF32_BOUND)]

        if not spin:
            return Rival(run, compare)
        ours = getattr(compat, name)(*sizes, grid=kind)  # its vectors have another norm
        return Rival(run, compare, lambda: ours(tensor))

    return Work(row.run, {"torch_harmonics": torch_harmonics})

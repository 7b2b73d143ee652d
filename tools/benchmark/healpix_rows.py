"""Transforms and reorders on HEALPix, and their peers."""

import functools
import math
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from geodet import sphere

from .contest import (
    FLOAT32_BOUND,
    Array,
    Check,
    Rival,
    Unsuited,
    Work,
    expect_device,
    float64_bound,
    identical,
    noise,
    on_host,
    relative_l2,
    threads,
    torch,
)

# Its table has 8.6 GB there, and 69 GB at the next size.
LARGEST_CUHPX_NSIDE = 512

Pass = Callable[[Array], Array]


class _Healpix:
    """With equal weights. `field` is "iqu", a spin such as "s2", or None for a scalar."""

    def __init__(
        self,
        device: str,
        way: str,
        nside: int,
        lmax: int | None,
        field: str | None,
        batch: int,
        bits: int,
        iterations: int | str | None,
        from_numpy: str | None,
    ) -> None:
        self.device, self.nside, self.lmax = device, nside, lmax or 2 * nside
        self.analyses, self.from_numpy = way == "analysis", bool(from_numpy)
        self.polarised = field == "iqu"
        self.spin = int(field[1:]) if field and not self.polarised else 0
        self.iterations = None if iterations == "default" else int(iterations or 0)
        self.bound = FLOAT32_BOUND if bits == 32 else float64_bound(self.lmax)
        self.weight = math.pi / (3 * nside**2)
        self.options: dict[str, Any] = {"lmax": self.lmax, "spin": self.spin}
        self.options.update(polarised=self.polarised, backend=device if from_numpy else None)
        components = (3,) if self.polarised else (2,) if self.spin else ()
        self.maps = noise((batch, *components, 12 * nside**2), bits, device)
        if from_numpy:
            self.maps = on_host(self.maps)
        self.input = self.maps
        if not self.analyses:
            self.input = sphere.analysis(self.maps, iterations=0, **self.options)

    def run(self) -> Array:
        if self.analyses:
            return sphere.analysis(self.input, iterations=self.iterations, **self.options)
        return sphere.synthesis(self.input, self.nside, **self.options)

    def _by_spin(self, given: Array) -> list[tuple[int, Array]]:
        """Each spin, with its part of the input as `[batch, components, length]`."""
        if self.polarised:
            return [(0, given[:, :1]), (2, given[:, 1:])]
        return [(self.spin, given if self.spin else given[:, None])]

    def _transform(self, synthesise: Pass, adjoint: Pass, given: Array) -> Array:
        """The row's transform from a peer's two passes. Analysis leaves out the pixels' area."""
        if not self.analyses:
            return synthesise(given)
        sets = adjoint(given)
        for _ in range(self.iterations or 0):
            residual = synthesise(sets)
            residual *= -self.weight
            residual += given
            sets += adjoint(residual)
        return sets

    def _compare(self, join: Callable[..., Array], ours: Array, parts: list[Array]) -> list[Check]:
        theirs = join(parts, 1).reshape(ours.shape)
        return [relative_l2(ours, self.weight * theirs if self.analyses else theirs, self.bound)]

    def ducc0(self, ducc0: ModuleType) -> dict[str, Rival]:
        parts = self._by_spin(on_host(self.input))
        shared = ducc0.healpix.Healpix_Base(self.nside, "RING").sht_info()
        shared.update(lmax=self.lmax, nthreads=threads())

        def one(given: Array, **options: Any) -> Array:
            return self._transform(
                lambda sets: ducc0.sht.synthesis(alm=sets, **shared, **options),
                lambda maps: ducc0.sht.adjoint_synthesis(map=maps, **shared, **options),
                given,
            )

        def rival(interpolates: bool) -> Rival:
            return Rival(
                lambda: [one(part, spin=spin, theta_interpol=interpolates) for spin, part in parts],
                functools.partial(self._compare, np.concatenate),
            )

        return {"theta_interpol off": rival(False), "theta_interpol on": rival(True)}

    def almond(self, almond: ModuleType) -> Rival:
        expect_device(self.device, "cuda")
        if self.spin not in (0, 2):
            raise Unsuited("it has only spins 0 and 2")
        precision = "float64" if self.analyses else "complex128"  # its only one
        if self.from_numpy:
            given = self.input.astype(precision, copy=False)
        else:
            given = almond.as_cupy(self.input, dtype=precision)
        parts = [
            (almond.SynthesisPlan(self.nside, self.lmax, spin=spin), part if spin else part[:, 0])
            for spin, part in self._by_spin(given)
        ]

        def one(plan: Any, part: Array) -> Array:
            passes = plan.synthesis_device_batch, plan.adjoint_device_batch
            result = self._transform(*passes, almond.as_cupy(part))
            return result.get() if self.from_numpy else result

        def join(results: list[Array], axis: int) -> Array:
            shaped = [result.reshape(len(result), -1, result.shape[-1]) for result in results]
            return torch().cat([torch().from_dlpack(result) for result in shaped], axis)

        return Rival(lambda: [one(*part) for part in parts], functools.partial(self._compare, join))

    def healpy(self, healpy: ModuleType) -> Rival:
        if self.spin and self.iterations:
            raise Unsuited("it does not iterate at a spin")
        given = on_host(self.input).astype(float if self.analyses else complex)  # its precision

        def one(field: Array) -> Array:
            if self.analyses and self.spin:
                return healpy.map2alm_spin(field, self.spin, self.lmax)
            if self.analyses:
                return healpy.map2alm(field, self.lmax, iter=self.iterations)
            if self.spin:
                return healpy.alm2map_spin(field, self.nside, self.spin, self.lmax)
            return healpy.alm2map(field, self.nside, self.lmax)

        return Rival(
            lambda: [one(field) for field in given], lambda a, b: [relative_l2(a, b, self.bound)]
        )

    def cuhpx(self, cuhpx: ModuleType) -> Rival:
        if self.spin or self.polarised:
            raise Unsuited("it has no spin")
        if self.iterations or self.from_numpy or self.lmax != 2 * self.nside:
            raise Unsuited("compared only in one pass, on tensors, at lmax 2 nside")
        if self.nside > LARGEST_CUHPX_NSIDE:
            raise Unsuited(f"its table is too large above nside {LARGEST_CUHPX_NSIDE}")
        from geodet.compat import cuhpx as compat

        name = ("SHT" if self.analyses else "iSHT") + ("CUDA" if self.device == "cuda" else "")
        sizes = self.nside, self.lmax + 1, self.lmax + 1
        ours, module = (getattr(it, name)(*sizes) for it in (compat, cuhpx))
        maps = torch().as_tensor(self.maps)
        given = maps if self.analyses else compat.SHT(*sizes)(maps)

        def theirs(batch: Array) -> Array:
            """Only its CUDA classes take a batch."""
            if self.device == "cuda":
                return module(batch)
            return torch().stack([module(it) for it in batch])

        def compare(a: Array, b: Array) -> list[Check]:
            """It drops the orders that a ring is too short for, which never include 0 and 1.

            Those are taken in float64, since its float32 error grows with the length of a ring.
            """
            whole = relative_l2(a, b, 0.05)
            if self.analyses:
                a, b = a[..., :2], theirs(given.double())[..., :2]
            else:
                low = given.clone()
                low[..., 2:] = 0
                a, b = ours(low), theirs(low.cdouble())
            return [relative_l2(a, b, FLOAT32_BOUND, "relative L2 of m = 0 and 1"), whole]

        return Rival(lambda: theirs(given), compare, lambda: ours(given))


def transform(*name_parts: Any) -> Work:
    row = _Healpix(*name_parts)
    if row.iterations is None:
        return Work(row.run, {})  # no peer has this estimator
    return Work(
        row.run,
        {"almond": row.almond, "cuhpx": row.cuhpx, "ducc0": row.ducc0, "healpy": row.healpy},
    )


def reorder(device: str, source: str, target: str, nside: int, batch: int) -> Work:
    maps = noise((batch, 12 * nside**2), 32, device)

    def cuhpx(peer: ModuleType) -> Rival:
        expect_device(device, "cuda")
        return Rival(lambda: getattr(peer, f"{source}2{target}")(maps, nside), identical)

    def healpy(peer: ModuleType) -> Rival:
        expect_device(device, "cpu")
        return Rival(lambda: peer.reorder(maps, source.upper(), target.upper()), identical)

    return Work(lambda: sphere.reorder(maps, source, target), {"cuhpx": cuhpx, "healpy": healpy})

"""Power and cross spectra."""

import math
import struct
from typing import NamedTuple

from geodet._arrays import Array, Framework, working_dtype
from geodet._context import context_for
from geodet._errors import ArgumentError
from geodet._library import check, choose, declare
from geodet._operands import Operands
from geodet.sphere._dispatch import apply, gather, one_node, widened
from geodet.sphere._modes import LAYOUTS, Modes, modes_of
from geodet.sphere._settings import REAL, Layout, Shape, expect_components

PAIRS = ((0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (0, 2))
"""Of T, E and B, in each of the polarised spectra."""

_spectrum = declare("geodet_spectrum", "pppppp")
_polarised_spectra = declare("geodet_polarised_spectra", "pppppp")
_OPTIONS = struct.Struct("Nqii")


def pack_options(mmax: int, layout: str) -> bytes:
    return _OPTIONS.pack(_OPTIONS.size, mmax, choose("layout", layout, LAYOUTS), 0)


class Settings(NamedTuple):
    lmax: int
    mmax: int
    layout: str
    polarised: bool
    backend: str | None

    @property
    def modes(self) -> Modes:
        return Modes(self.lmax, self.mmax, self.layout)

    def item_shapes(self) -> tuple[Shape, Shape]:
        if self.polarised:
            return (3, *self.modes.shape), (len(PAIRS), self.lmax + 1)
        return self.modes.shape, (self.lmax + 1,)


def run(framework: Framework, a: Array, b: Array, it: Settings) -> Array:
    sets, spectra = it.item_shapes()
    if tuple(b.shape) != tuple(a.shape):
        raise ArgumentError(f"b has shape {tuple(b.shape)}, expected {tuple(a.shape)} like a")
    if tuple(a.shape[-len(sets) :]) != sets:
        raise ArgumentError(f"a has shape {tuple(a.shape)}, expected one that ends in {sets}")
    dtype = REAL[working_dtype("a", framework.dtype(a), "complex")]
    batch = tuple(a.shape[: -len(sets)])
    count = math.prod(batch)
    arrays = Operands(framework, a)
    result, written = arrays.write((*batch, *spectra), dtype, (count, *spectra))
    check(
        (_polarised_spectra if it.polarised else _spectrum)(
            context_for(it.backend).handle,
            arrays.read("a", a, (count, *sets)),
            arrays.read("b", b, (count, *sets)),
            written,
            pack_options(it.mmax, it.layout),
            arrays.call(),
        )
    )
    return result


@one_node
def _spectra(
    a: Array,
    b: Array,
    lmax: int | None,
    mmax: int | None,
    layout: str,
    polarised: bool,
    backend: str | None,
) -> Array:
    framework, (a, b) = gather(a=a, b=b)
    modes = modes_of(a.shape, lmax, mmax, layout)
    if polarised:
        expect_components("coefficients", a.shape, len(modes.shape), 3, "T, E and B")
    a = widened(framework, "a", a, "complex")
    b = a if b is None else widened(framework, "b", b, "complex")
    return apply(run, framework, a, b, Settings(*modes, polarised, backend))


def spectrum(
    a: Array,
    b: Array = None,
    *,
    lmax: int | None = None,
    mmax: int | None = None,
    layout: Layout = "packed",
    backend: str | None = None,
) -> Array:
    """The power spectrum `[..., lmax + 1]` of `a`, or its cross spectrum with `b`."""
    return _spectra(a, b, lmax, mmax, layout, False, backend)


def polarised_spectra(
    a: Array,
    b: Array = None,
    *,
    lmax: int | None = None,
    mmax: int | None = None,
    layout: Layout = "packed",
    backend: str | None = None,
) -> Array:
    """TT, EE, BB, TE, EB and TB as `[..., 6, lmax + 1]`, from sets `[..., 3, ...]` of T, E and B.

    With `b`, the first letter is of `a` and the second of `b`.
    """
    return _spectra(a, b, lmax, mmax, layout, True, backend)

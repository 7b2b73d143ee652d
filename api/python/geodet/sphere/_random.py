"""Seeded Gaussian skies."""

import ctypes
import math
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from geodet._arrays import Array, Framework, is_tensor, working_dtype
from geodet._context import context_for
from geodet._errors import ArgumentError
from geodet._library import check, declare, whole_number
from geodet._operands import Operands
from geodet.sphere._dispatch import gather, one_node, widened
from geodet.sphere._grids import Grid
from geodet.sphere._harmonics import synthesis
from geodet.sphere._modes import make_modes
from geodet.sphere._settings import COMPLEX, Layout, Shape
from geodet.sphere._spectrum import PAIRS, pack_options

_draw = declare("geodet_random_coefficients", "pplppp")


class Settings(NamedTuple):
    seed: int  # its 64 bits, read as signed
    skies: int
    mmax: int
    layout: str
    backend: str | None

    def result_shape(self, spectra: Sequence[int]) -> Shape:
        modes = make_modes(spectra[-1] - 1, self.mmax, self.layout)
        return (self.skies, 3, *modes.shape) if len(spectra) == 2 else (self.skies, *modes.shape)


def run(framework: Framework, spectra: Array, it: Settings) -> Array:
    arrays = Operands(framework, spectra)
    dtype = COMPLEX[working_dtype("spectra", framework.dtype(spectra), "real")]
    result, written = arrays.write(it.result_shape(spectra.shape), dtype)
    given, options = arrays.read("spectra", spectra), pack_options(it.mmax, it.layout)
    check(_draw(context_for(it.backend).handle, given, it.seed, written, options, arrays.call()))
    return result


def _signed(seed: Any) -> Any:
    is_symbolic = isinstance(seed, getattr(sys.modules.get("torch"), "SymInt", ()))
    if is_symbolic:
        # Reading it would compile anew for each seed.
        if 0 <= seed < 1 << 63:
            return seed
        if 1 << 63 <= seed < 1 << 64:
            return seed - (1 << 64)
    if not hasattr(seed, "__index__") or not 0 <= int(seed) < 1 << 64:
        raise ArgumentError(f"seed is {seed!r}, expected a whole number from 0 to 2^64 - 1")
    return ctypes.c_int64(int(seed)).value


@one_node
def random_coefficients(
    spectra: Array,
    *,
    seed: int,
    batch: int | Sequence[int] = (),
    mmax: int | None = None,
    layout: Layout = "packed",
    backend: str | None = None,
) -> Array:
    """Coefficients `[*batch, ...]` of Gaussian skies, of the spectra's kind, precision and device.

    `spectra` is `[lmax + 1]`, or `[6, lmax + 1]` as `polarised_spectra` gives them, for sets
    `[*batch, 3, ...]` of T, E and B. A seed gives one sky whatever the lmax, layout or back end.
    """
    framework, (spectra,) = gather(spectra=spectra)
    shape = tuple(spectra.shape)
    if not shape or shape[-1] == 0 or shape[:-1] not in ((), (len(PAIRS),)):
        raise ArgumentError(f"spectra have shape {shape}, expected (lmax + 1,) or (6, lmax + 1)")
    sizes = batch if isinstance(batch, Sequence) else (batch,)
    batch = tuple(whole_number("batch", it) for it in sizes)
    modes = make_modes(shape[-1] - 1, mmax, layout)
    it = Settings(_signed(seed), math.prod(batch), modes.mmax, layout, backend)
    spectra = widened(framework, "spectra", spectra, "real")
    if is_tensor(spectra):
        import geodet.torch._sphere_set_ops as operators

        sets = operators.draw(spectra, it)
    else:
        sets = run(framework, spectra, it)
    return sets.reshape((*batch, *sets.shape[1:]))


@one_node
def random_sky(
    spectra: Array,
    grid: Grid | int,
    *,
    seed: int,
    batch: int | Sequence[int] = (),
    backend: str | None = None,
) -> Array:
    """The synthesis of `random_coefficients`. Six spectra give `[*batch, 3, ...]`: I, Q and U."""
    _, (spectra,) = gather(spectra=spectra)
    sets = random_coefficients(spectra, seed=seed, batch=batch, backend=backend)
    return synthesis(sets, grid, polarised=spectra.ndim == 2, backend=backend)

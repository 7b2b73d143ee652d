"""Seeded Gaussian skies."""

import math
from collections.abc import Sequence
from typing import Any

from geodet._checks import whole_number
from geodet._errors import ArgumentError
from geodet._frameworks.choice import adopt, framework_of
from geodet._frameworks.entry import entry
from geodet._ops.call import is_abstract
from geodet._ops.coefficients import DRAW, PAIRS, Drawing
from geodet._ops.dtypes import widened
from geodet._ops.framework import Array, Framework
from geodet._ops.grids import Grid
from geodet._ops.modes import make_modes
from geodet.sphere._harmonics import synthesis
from geodet.sphere._settings import Layout


def _signed(framework: Framework, seed: Any) -> Any:
    if is_abstract(framework_of(seed), seed):
        raise ArgumentError("seed is traced, expected a Python integer; make it a static argument")
    number = int(seed) if hasattr(seed, "__index__") and not framework.is_symbolic(seed) else seed
    if not hasattr(number, "__index__") or not 0 <= number < 1 << 64:
        raise ArgumentError(f"seed is {seed!r}, expected a whole number from 0 to 2^64 - 1")
    return number if number < 1 << 63 else number - (1 << 64)


@entry
def random_coefficients(
    spectra: Array,
    *,
    seed: int,
    batch: int | Sequence[int] = (),
    mmax: int | None = None,
    layout: Layout = "packed",
    backend: str | None = None,
) -> Array:
    """Draws the coefficients `[*batch, ...]` of Gaussian skies.

    They have the spectra's kind, precision and device. Six spectra give T, E and B, as `[*batch, 3,
    ...]`. This waits for the GPU.

    Args:
        spectra: One spectrum, `[lmax + 1]`, or the six of `polarised_spectra`, `[6, lmax + 1]`.
        seed: An integer. It gives the same sky whatever the lmax, layout or back end.
        batch: The number or shape of the skies to draw.
        mmax: The highest order. By default it is `lmax`.
        layout: "packed" for healpy's `[..., count]`, or "dense" for `[..., lmax + 1, mmax + 1]`.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    framework, (spectra,) = adopt(spectra=spectra)
    shape = tuple(spectra.shape)
    if not shape or shape[-1] == 0 or shape[:-1] not in ((), (len(PAIRS),)):
        raise ArgumentError(f"spectra have shape {shape}, expected (lmax + 1,) or (6, lmax + 1)")
    sizes = batch if isinstance(batch, Sequence) else (batch,)
    batch = tuple(whole_number("batch", size) for size in sizes)
    modes = make_modes(shape[-1] - 1, mmax, layout)
    settings = Drawing(_signed(framework, seed), math.prod(batch), modes.mmax, layout, backend)
    sets = DRAW.with_derivatives(
        framework, widened(framework, "spectra", spectra, "real"), settings
    )
    return sets.reshape((*batch, *sets.shape[1:]))


@entry
def random_sky(
    spectra: Array,
    grid: Grid | int,
    *,
    seed: int,
    batch: int | Sequence[int] = (),
    backend: str | None = None,
) -> Array:
    """Draws Gaussian skies, as the synthesis of `random_coefficients`.

    Six spectra give I, Q and U, as `[*batch, 3, ...]`. This waits for the GPU.

    Args:
        spectra: One spectrum, `[lmax + 1]`, or the six of `polarised_spectra`, `[6, lmax + 1]`.
        grid: The result's grid, or an nside.
        seed: An integer. It gives the same sky whatever the lmax, layout or back end.
        batch: The number or shape of the skies to draw.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    _, (spectra,) = adopt(spectra=spectra)
    sets = random_coefficients(spectra, seed=seed, batch=batch, backend=backend)
    return synthesis(sets, grid, polarised=spectra.ndim == 2, backend=backend)

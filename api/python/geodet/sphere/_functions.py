"""The public functions. Tensors go through PyTorch operators, and other arrays straight to C."""

import math
import sys
from typing import Any, Literal

import numpy as np

from geodet._arrays import Array, adopt, is_tensor
from geodet._errors import ArgumentError
from geodet.sphere import _spectrum, _transform
from geodet.sphere._grids import Healpix, nside_of
from geodet.sphere._modes import modes_of

Layout = Literal["packed", "dense"]
Weights = Literal["default", "ring"]


def _apply(
    source: Array, mask: Array, operation: str, grid: Healpix | int | None, *options: Any
) -> Array:
    nside = grid.nside if isinstance(grid, Healpix) else grid
    if is_tensor(source):
        import geodet.torch._sphere_ops as operators

        return operators.transform(source, mask, operation, nside, *options)
    name = "coefficients" if operation == "synthesis" else "maps"
    framework, (source, mask) = adopt(**{name: source}, mask=mask)
    transform = _transform.complete(source.shape, operation, nside, *options)
    return _transform.run(framework, transform, source, mask)


def synthesis(
    coefficients: Array,
    grid: Healpix | int,
    *,
    lmax: int | None = None,
    mmax: int | None = None,
    layout: Layout = "packed",
    condon_shortley: bool = True,
    backend: str | None = None,
) -> Array:
    """Real maps `[..., pixels]` from complex coefficients, like healpy's `alm2map`.

    `lmax` and `mmax` are inclusive, and are read from the shape where that is possible. Packed
    coefficients are `[..., count]` and dense ones `[..., lmax + 1, mmax + 1]`. `backend` replaces
    `GEODET_BACKEND`.
    """
    return _apply(
        coefficients,
        None,
        "synthesis",
        grid,
        lmax,
        mmax,
        layout,
        condon_shortley,
        "default",
        0,
        backend,
    )


def adjoint(
    maps: Array,
    grid: Healpix | int | None = None,
    *,
    lmax: int | None = None,
    mmax: int | None = None,
    layout: Layout = "packed",
    condon_shortley: bool = True,
    backend: str | None = None,
) -> Array:
    """The adjoint of synthesis: the plain sum of each map times the conjugate harmonics."""
    return _apply(
        maps, None, "adjoint", grid, lmax, mmax, layout, condon_shortley, "default", 0, backend
    )


def analysis(
    maps: Array,
    grid: Healpix | int | None = None,
    *,
    lmax: int | None = None,
    mmax: int | None = None,
    iterations: int = 3,
    weights: Weights = "default",
    mask: Array = None,
    layout: Layout = "packed",
    condon_shortley: bool = True,
    backend: str | None = None,
) -> Array:
    """Coefficients from real maps, like healpy's `map2alm`.

    `lmax` defaults to 3 nside - 1 and `mmax` to `lmax`. `mask` is bool, of shape `[pixels]` or the
    maps' own. True keeps a pixel; the others count as 0 whatever they hold. No value has a special
    meaning, so UNSEEN needs a mask.
    """
    return _apply(
        maps,
        mask,
        "analysis",
        grid,
        lmax,
        mmax,
        layout,
        condon_shortley,
        weights,
        iterations,
        backend,
    )


def residual(
    maps: Array,
    coefficients: Array,
    grid: Healpix | int | None = None,
    *,
    lmax: int | None = None,
    mmax: int | None = None,
    mask: Array = None,
    layout: Layout = "packed",
    condon_shortley: bool = True,
    backend: str | None = None,
) -> Array:
    """For each map, the share of its L2 norm that the coefficients fail to reproduce.

    It is near 0 only if the map is band-limited and analysis has converged. With a mask, only the
    kept pixels count.
    """
    shape = tuple(np.shape(maps))
    grid = nside_of(math.prod(shape[-1:])) if grid is None else grid
    model = synthesis(
        coefficients,
        grid,
        lmax=lmax,
        mmax=mmax,
        layout=layout,
        condon_shortley=condon_shortley,
        backend=backend,
    )
    if tuple(model.shape) != shape:
        raise ArgumentError(
            f"maps have shape {shape}, but the coefficients give {tuple(model.shape)}"
        )
    if is_tensor(maps) and is_tensor(model):
        where = sys.modules["torch"].where
    else:
        _, (maps, model, mask) = adopt(maps=maps, coefficients=model, mask=mask)
        where = np.where  # CuPy answers it too
    difference = maps - model
    if mask is not None:
        maps, difference = where(mask, maps, 0), where(mask, difference, 0)
    return ((difference**2).sum(-1) / (maps**2).sum(-1)) ** 0.5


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
    b = a if b is None else b
    if is_tensor(a):
        import geodet.torch._sphere_ops as operators

        return operators.spectrum(a, b, lmax, mmax, layout, backend)
    framework, (a, b) = adopt(a=a, b=b)
    return _spectrum.run(framework, modes_of(a.shape, lmax, mmax, layout), a, b, backend)

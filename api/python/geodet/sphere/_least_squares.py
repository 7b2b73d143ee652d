"""Analysis by least squares."""

import functools
import math
from typing import Any, NamedTuple

from geodet._checks import real_number
from geodet._errors import ArgumentError
from geodet._frameworks.choice import adopt
from geodet._frameworks.entry import entry
from geodet._ops.dtypes import widened
from geodet._ops.framework import Array
from geodet._ops.grids import Grid
from geodet._ops.transforms import LEAST_SQUARES
from geodet.sphere._harmonics import by_spin, readable_set
from geodet.sphere._settings import Layout, Weights, complete


class Fit(NamedTuple):
    """The result of `least_squares`. Only the coefficients have a gradient.

    Args:
        coefficients: The fitted coefficients.
        residuals: For each field, the share of its kept pixels' L2 norm that the fit misses.
        iterations: For each field, the number of iterations that it took.
    """

    coefficients: Array
    residuals: Array
    """|map - synthesis| / |map| over the kept pixels, in float64."""
    iterations: Array


@entry
def _fit(tolerance: float | None, maps: Array, mask: Array, *options: Any) -> Any:
    framework, (maps, mask) = adopt(maps=maps, mask=mask)
    settings = complete(maps.shape, *options)
    if tolerance is not None:
        if not 0 <= (tolerance := real_number("tolerance", tolerance)) < math.inf:
            raise ArgumentError(f"tolerance is {tolerance}, expected a finite number, 0 or more")
        settings = settings._replace(tolerance=tolerance)
    maps = widened(framework, "maps", maps, "real")
    sets, *reports = LEAST_SQUARES(framework, maps, mask, settings)
    return readable_set(framework, sets, settings, options[4]), *reports


@entry
def _fit_polarised(tolerance: float | None, *arguments: Any) -> Any:
    framework, axis, (scalar, pair) = by_spin(functools.partial(_fit, tolerance), *arguments)
    reports = (framework.xp.stack([scalar[at][..., 0], pair[at]], -1) for at in (1, 2))
    return framework.concatenate([scalar[0], pair[0]], axis), *reports


def least_squares(
    maps: Array,
    grid: Grid | int | None = None,
    *,
    spin: int = 0,
    polarised: bool = False,
    lmax: int | None = None,
    mmax: int | None = None,
    iterations: int | None = None,
    tolerance: float | None = None,
    weights: Weights = "default",
    mask: Array = None,
    layout: Layout = "packed",
    condon_shortley: bool = True,
    backend: str | None = None,
) -> Fit:
    """Fits coefficients to the kept pixels, in the weighted L2 norm, and returns a `Fit`.

    It raises `ConvergenceError` if the kept pixels do not determine the coefficients well enough.
    The gradient is that of the exact solution. The solver waits for the GPU at each iteration, so a
    CUDA graph cannot capture it.

    If `polarised`, I is fitted apart from Q and U. The residuals and iterations then end in an axis
    for those two fits.

    Args:
        maps: Real maps, `[..., *grid.shape]`.
        grid: The maps' grid, or an nside. By default it is HEALPix in RING order.
        spin: From 0 to 32. Above 0, the batch's last axis holds Q and U, or E and B.
        polarised: Whether the batch's last axis holds I, Q and U, or T, E and B.
        lmax: The highest degree. By default it is the grid's.
        mmax: The highest order. By default it is `grid.mmax(lmax)`.
        iterations: Stops the conjugate gradients after so many, with no error.
        tolerance: How far the residual of the normal equations must fall. By default it is 1e-12 in
            float64, and 1e-6 in float32.
        weights: "default" for the grid's own quadrature, or "ring" for HEALPix's ring weights.
        mask: Bools of the grid's shape or the maps' own. Only pixels where it is true are fitted.
        layout: "packed" for healpy's `[..., count]`, or "dense" for `[..., lmax + 1, mmax + 1]`.
        condon_shortley: If false, each coefficient is (-1)^m times healpy's.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    options = spin, lmax, mmax, layout, condon_shortley, weights, iterations, backend
    fit = _fit_polarised if polarised else _fit
    return Fit(*fit(tolerance, maps, mask, "analysis", grid, *options))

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
    """`residuals` and `iterations` have an element for each field, and no gradient."""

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
    """The coefficients whose synthesis is nearest to the kept pixels, in the weighted L2 norm.

    Conjugate gradients run until the residual of the normal equations has fallen to `tolerance`:
    1e-12 in float64 and 1e-6 in float32. A fit that cannot converge raises `ConvergenceError`,
    unless `iterations` asks to stop after so many. The gradient is that of the exact solution.
    It waits for the GPU at each iteration, so a CUDA graph cannot capture it. If
    `polarised`, I is fitted apart from Q and U, and the reports end in an axis for those two fits.
    """
    options = spin, lmax, mmax, layout, condon_shortley, weights, iterations, backend
    fit = _fit_polarised if polarised else _fit
    return Fit(*fit(tolerance, maps, mask, "analysis", grid, *options))

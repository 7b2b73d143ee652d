"""Analysis by least squares."""

import functools
import math
import struct
from typing import Any, NamedTuple

import numpy as np

from geodet._arrays import Array, Framework
from geodet._errors import ArgumentError
from geodet._library import (
    HOST,
    address,
    check,
    declare,
    pack_array,
    pack_call,
    real_number,
)
from geodet.sphere._dispatch import apply, gather, one_node, widened
from geodet.sphere._grids import Grid
from geodet.sphere._harmonics import by_spin
from geodet.sphere._settings import Layout, Transform, Weights, complete
from geodet.sphere._transform import look_up

_solve = declare("geodet_sht_least_squares", "ppppp")
_solve_gradient = declare("geodet_sht_least_squares_gradient", "ppppp")
_OPTIONS = struct.Struct("NqdPPP")


class Fit(NamedTuple):
    """`residuals` and `iterations` have an element for each field, and no gradient."""

    coefficients: Array
    residuals: Array
    """|map - synthesis| / |map| over the kept pixels, in float64."""
    iterations: Array


def run(framework: Framework, source: Array, mask: Array, it: Transform) -> tuple[Array, ...]:
    recipe, plan, stream = look_up(framework, it, source)
    mask, kept = (None, None) if mask is None else recipe.read_mask(framework, mask)
    source = framework.contiguous(source, recipe.source_dtype)
    result = framework.empty(recipe.result_shape, recipe.result_dtype, source)
    reports = np.zeros(recipe.batch, np.float64), np.zeros(recipe.batch, np.int64)
    residuals, used = (pack_array(x.ctypes.data, x.dtype.name, HOST, (x.size,)) for x in reports)
    pointers = (address(x) if x else 0 for x in (kept, None if it.gradient else residuals, used))
    check(
        (_solve_gradient if it.gradient else _solve)(
            plan.handle,
            recipe.source(framework.pointer(source)),
            recipe.result(framework.pointer(result)),
            _OPTIONS.pack(_OPTIONS.size, it.iterations, it.tolerance, *pointers),
            pack_call(stream),
        )
    )
    return result, *(framework.upload(x, source) for x in reports)


@one_node
def _fit(tolerance: float | None, maps: Array, mask: Array, *options: Any) -> Any:
    framework, (maps, mask) = gather(maps=maps, mask=mask)
    it = complete(maps.shape, *options)
    if tolerance is not None:
        if not 0 <= (tolerance := real_number("tolerance", tolerance)) < math.inf:
            raise ArgumentError(f"tolerance is {tolerance}, expected a finite number, 0 or more")
        it = it._replace(tolerance=tolerance)
    return apply(run, framework, widened(framework, "maps", maps, "real"), mask, it)


@one_node
def _fit_polarised(tolerance: float | None, *arguments: Any) -> Any:
    module, axis, (scalar, pair) = by_spin(functools.partial(_fit, tolerance), *arguments)
    reports = (module.stack([scalar[at][..., 0], pair[at]], -1) for at in (1, 2))
    return module.concatenate([scalar[0], pair[0]], axis), *reports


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

"""Filters by degree, and beams."""

import math

from geodet._abi import c
from geodet._checks import choose, real_number, whole_number
from geodet._errors import ArgumentError
from geodet._frameworks.choice import adopt, adopt_first, framework_of
from geodet._frameworks.entry import entry
from geodet._frameworks.numpy import NUMPY
from geodet._ops.coefficients import FILTER, Filtering, expect_factors
from geodet._ops.dtypes import REAL, widened
from geodet._ops.framework import Array
from geodet._ops.modes import make_modes, modes_of
from geodet.sphere._settings import Layout, check_spin


@entry
def filter(
    coefficients: Array,
    factors: Array = None,
    *,
    scale: float = 1.0,
    root_power: int = 0,
    lmax: int | None = None,
    mmax: int | None = None,
    layout: Layout = "packed",
    new_lmax: int | None = None,
    new_mmax: int | None = None,
    new_layout: Layout | None = None,
    backend: str | None = None,
) -> Array:
    """Multiplies each coefficient by `scale * factors[l] * sqrt(l (l + 1))**root_power`.

    It can also cut the coefficients short, pad them with zeros, or change their layout.

    Args:
        coefficients: Complex coefficients, with any leading batch axes.
        factors: A real number for each degree of the result. Before that axis, it may have the last
            axes of the batch.
        scale: One number that multiplies them all.
        root_power: An integer from -2 to 2. A division by 0 gives 0.
        lmax: The coefficients' highest degree. By default it is read from their shape.
        mmax: Their highest order, if their shape does not show it.
        layout: "packed" for healpy's `[..., count]`, or "dense" for `[..., lmax + 1, mmax + 1]`.
        new_lmax: The result's highest degree, if it differs.
        new_mmax: The result's highest order. It follows `new_lmax` unless mmax is below lmax.
        new_layout: The result's layout, if it differs.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    framework, (coefficients, factors) = adopt(coefficients=coefficients, factors=factors)
    old = modes_of(coefficients.shape, lmax, mmax, layout)
    new_lmax = old.lmax if new_lmax is None else whole_number("new_lmax", new_lmax)
    if new_mmax is None:
        new_mmax = min(old.mmax, new_lmax) if old.mmax < old.lmax else new_lmax
    elif whole_number("new_mmax", new_mmax) > new_lmax:
        raise ArgumentError(f"new_mmax is {new_mmax}, expected 0 to the new lmax, {new_lmax}")
    choose("new_layout", new_layout or layout, c.LAYOUT)
    if root_power not in (-2, -1, 0, 1, 2):
        raise ArgumentError(f"root_power is {root_power!r}, expected -2, -1, 0, 1 or 2")
    if framework_of(scale) is not NUMPY:
        raise ArgumentError("scale is a tensor, expected a number; put it in factors")
    new = make_modes(new_lmax, new_mmax, new_layout or layout)
    settings = Filtering(*old, *new, real_number("scale", scale), int(root_power), backend)
    coefficients = widened(framework, "coefficients", coefficients, "complex")
    if factors is not None:
        if "complex" in framework.dtype(factors):
            raise ArgumentError(f"factors have dtype {framework.dtype(factors)}, expected real")
        expect_factors(coefficients, factors, settings)
        factors = framework.contiguous(factors, REAL[framework.dtype(coefficients)])
    return FILTER(framework, coefficients, factors, settings)


@entry
def gaussian_beam(fwhm: float | Array, lmax: int, *, spin: int = 0, like: Array = None) -> Array:
    """Gives a Gaussian beam's factors for `filter`, as float64 `[lmax + 1]`.

    They are exp(-(l (l + 1) - spin^2) sigma^2 / 2), where `fwhm` is sqrt(8 ln 2) sigma.

    Args:
        fwhm: The full width at half maximum, in radians. It is a number, or an array with no axes,
            which may have a gradient.
        lmax: The highest degree.
        spin: The spin of the field to smooth.
        like: An array whose kind and device the result takes. By default that is `fwhm`.
    """
    if getattr(fwhm, "ndim", 0):
        raise ArgumentError(f"fwhm has shape {tuple(getattr(fwhm, 'shape', ()))}, expected ()")
    framework, like = adopt_first("like", fwhm if like is None else like, fwhm)
    if framework_of(fwhm) is not NUMPY:
        fwhm = framework.contiguous(adopt(like=like, fwhm=fwhm)[1][1], "float64")
    elif not 0 <= (fwhm := real_number("fwhm", fwhm)) < math.inf:
        raise ArgumentError(f"fwhm is {fwhm}, expected a finite angle, 0 or more")
    # Computed where it is wanted, since a CUDA graph cannot capture a copy from the host.
    degree = framework.arange(whole_number("lmax", lmax) + 1, "float64", like)
    exponent = check_spin(spin) ** 2 - degree * (degree + 1)
    return framework.xp.exp(exponent * (fwhm * fwhm / (16 * math.log(2))))

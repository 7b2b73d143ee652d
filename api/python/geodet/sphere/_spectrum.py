"""Power and cross spectra."""

from geodet._frameworks.choice import adopt
from geodet._frameworks.entry import entry
from geodet._ops.coefficients import SPECTRUM, Spectra
from geodet._ops.dtypes import widened
from geodet._ops.framework import Array
from geodet._ops.modes import modes_of
from geodet.sphere._settings import Layout, expect_components


@entry
def _spectra(
    a: Array,
    b: Array,
    lmax: int | None,
    mmax: int | None,
    layout: str,
    polarised: bool,
    backend: str | None,
) -> Array:
    framework, (a, b) = adopt(a=a, b=b)
    modes = modes_of(a.shape, lmax, mmax, layout)
    if polarised:
        expect_components("coefficients", a.shape, len(modes.shape), 3, "T, E and B")
    a = widened(framework, "a", a, "complex")
    b = a if b is None else widened(framework, "b", b, "complex")
    return SPECTRUM(framework, a, b, Spectra(*modes, polarised, backend))


def spectrum(
    a: Array,
    b: Array = None,
    *,
    lmax: int | None = None,
    mmax: int | None = None,
    layout: Layout = "packed",
    backend: str | None = None,
) -> Array:
    """Gives the power spectrum of `a`, or its cross spectrum with `b`, as `[..., lmax + 1]`.

    Args:
        a: Complex coefficients, with any leading batch axes.
        b: Coefficients of the same shape.
        lmax: The coefficients' highest degree. By default it is read from their shape.
        mmax: Their highest order, if their shape does not show it.
        layout: "packed" for healpy's `[..., count]`, or "dense" for `[..., lmax + 1, mmax + 1]`.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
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
    """Gives TT, EE, BB, TE, EB and TB, as `[..., 6, lmax + 1]`.

    Args:
        a: The coefficients of T, E and B, as `[..., 3, ...]`.
        b: Others for cross spectra, whose first letter is of `a` and whose second is of `b`.
        lmax: The coefficients' highest degree. By default it is read from their shape.
        mmax: Their highest order, if their shape does not show it.
        layout: "packed" for healpy's `[..., count]`, or "dense" for `[..., lmax + 1, mmax + 1]`.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    return _spectra(a, b, lmax, mmax, layout, True, backend)

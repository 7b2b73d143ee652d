"""healpy's functions of packed coefficients."""

from typing import Any

import numpy as np

from geodet import sphere
from geodet._checks import whole_number
from geodet._errors import ArgumentError
from geodet._frameworks import numpy_passes
from geodet._ops.framework import Array
from geodet._ops.modes import modes_of
from geodet.compat.healpy._maps import rows_of, whole


def read_sets(name: str, given: Any) -> Array:
    sets = rows_of(name, given)
    if np.ma.isMaskedArray(sets):
        return sets.astype(np.complex128, copy=False)
    return numpy_passes.converted(sets, np.complex128)


def alm2cl(
    alms1: Any,
    alms2: Any = None,
    lmax: int | None = None,
    mmax: int | None = None,
    lmax_out: int | None = None,
    nspec: int | None = None,
) -> Array:
    """Gives the power or cross spectra of coefficients, with the arguments of healpy's `alm2cl`.

    Several sets give the spectra of all pairs, by diagonals: TT, EE, BB, TE, EB, TB.
    """
    a = read_sets("alms1", alms1)
    b = a if alms2 is None else read_sets("alms2", alms2)
    if b.shape != a.shape:
        raise ArgumentError(f"alms2 has shape {b.shape}, expected {a.shape} like alms1")
    lmax, mmax = whole(lmax), whole(mmax)
    if lmax is not None:  # healpy reads only as much of each row as such a set would take
        mmax = lmax if mmax is None else min(mmax, lmax)
        a, b = (sets[..., : sphere.coefficient_count(lmax, mmax)] for sets in (a, b))
    if a.ndim == 1:
        spectra = sphere.spectrum(a, b, lmax=lmax, mmax=mmax)
    else:
        pairs = ((a[: len(a) - gap], b[gap:]) for gap in range(len(a)))
        spectra = np.concatenate([sphere.spectrum(*pair, lmax=lmax, mmax=mmax) for pair in pairs])
    if lmax_out is not None:
        spectra = spectra[..., : whole_number("lmax_out", whole(lmax_out)) + 1]
    return spectra[:nspec]


def almxfl(alm: Any, fl: Any, mmax: int | None = None, inplace: bool = False) -> Array:
    """Multiplies each coefficient of `alm` by `fl[l]`, like healpy's `almxfl`.

    `fl` may be complex, and counts as 0 past its end.
    """
    sets, given = read_sets("alm", alm), rows_of("fl", fl)
    if given.ndim != 1:
        raise ArgumentError(f"fl has shape {given.shape}, expected one axis")
    lmax, mmax, _ = modes_of(sets.shape, None, whole(mmax), "packed")
    factors = np.zeros(lmax + 1, np.result_type(given.dtype, np.float64))
    factors[: len(given)] = given[: lmax + 1]
    # sphere.filter takes neither complex factors nor an imaginary part at m = 0.
    result = sets * np.concatenate([factors[order:] for order in range(mmax + 1)])
    if inplace and np.iscomplexobj(alm) and isinstance(alm, np.ndarray):
        alm[...] = result
        return alm
    return result


def gauss_beam(fwhm: float, lmax: int = 512, pol: bool = False) -> Array:
    """Gives a Gaussian beam of width `fwhm` radians up to `lmax`, like healpy's `gauss_beam`.

    With `pol`, the columns are for T, E, B and TE.
    """
    fwhm, lmax = abs(fwhm), whole(lmax)
    scalar = sphere.gaussian_beam(fwhm, lmax)
    if not pol:
        return scalar
    spin = sphere.gaussian_beam(fwhm, lmax, spin=2)
    return np.stack([scalar, spin, spin, np.sqrt(scalar) * np.sqrt(spin)], 1)

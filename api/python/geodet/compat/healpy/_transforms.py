"""healpy's transforms. They compute in float64, and `verbose` does nothing, as in healpy."""

import math
from typing import Any

import numpy as np

from geodet import sphere
from geodet._errors import ArgumentError
from geodet._ops.framework import Array
from geodet._ops.grids import nside_of
from geodet._ops.modes import modes_of
from geodet.compat.healpy import _files
from geodet.compat.healpy._analysis import analysis
from geodet.compat.healpy._backend import BACKEND
from geodet.compat.healpy._installed import installed
from geodet.compat.healpy._maps import marked, read_maps, spelled_out, whole
from geodet.compat.healpy._spectra import alm2cl, almxfl, read_sets


def _is_polarised(name: str, rows: Array, pol: bool) -> bool:
    count = len(rows) if rows.ndim == 2 else 1
    if pol and count not in (1, 3):
        raise ArgumentError(f"{name} has {count} rows, expected 1 or 3 unless pol is False")
    return bool(pol) and count == 3


def _lone(rows: Array) -> Array:
    return rows[0] if rows is not None and rows.ndim == 2 and len(rows) == 1 else rows


def _outside_band(nside: int, degrees: float) -> Array:
    return np.abs(sphere.pixel_centres(nside)[:, 0] - math.pi / 2) >= math.radians(degrees)


def _beamed(sets: Array, fwhm: float, sigma: float | None, polarised: bool, **modes: Any) -> Array:
    fwhm = abs(fwhm if sigma is None else sigma * math.sqrt(8 * math.log(2)))
    if fwhm == 0:
        return sets
    lmax = modes_of(sets.shape, layout="packed", **modes).lmax
    beams = [sphere.gaussian_beam(fwhm, lmax, spin=spin) for spin in (0, 2, 2)]
    return sphere.filter(sets, np.stack(beams) if polarised else beams[0], **modes)


def _windowed(sets: Array, nside: int, polarised: bool, **modes: Any) -> Array:
    lmax = modes_of(sets.shape, layout="packed", **modes).lmax
    scalar, spin = installed("healpy", "pixwin").pixwin(nside, pol=True)
    windows = np.zeros((3, lmax + 1))  # healpy's end at 3 nside - 1
    windows[:, : len(scalar)] = np.stack([scalar, spin, spin])[:, : lmax + 1]
    return sphere.filter(sets, windows if polarised else windows[0], **modes)


def _estimator(
    nside: int, iterations: int, use_weights: bool, use_pixel_weights: bool, datapath: Any
) -> tuple[Any, int]:
    """The weights and the iterations."""
    if use_pixel_weights and use_weights:
        raise ArgumentError("use_weights and use_pixel_weights are both set, expected one of them")
    if use_pixel_weights:
        return _files.pixel_weights(_files.pixel_weights_path(datapath, nside), nside), 0
    if use_weights and datapath is not None:
        return _files.ring_weights(datapath, nside), whole(iterations)
    return "ring" if use_weights else "default", whole(iterations)


def map2alm(
    maps: Any,
    lmax: int | None = None,
    mmax: int | None = None,
    iter: int = 3,
    pol: bool = True,
    use_weights: bool = False,
    datapath: str | None = None,
    gal_cut: float = 0,
    use_pixel_weights: bool = False,
    verbose: bool = True,
) -> Array:
    """Finds the coefficients of maps, with the arguments of healpy's `map2alm`.

    UNSEEN and masked pixels count as 0, and so do those within `gal_cut` degrees of latitude.
    """
    maps, seen = map(_lone, read_maps("maps", maps))
    nside = nside_of(maps.shape[-1])
    if gal_cut:
        seen = spelled_out(seen, maps) & _outside_band(nside, gal_cut)
    return analysis(
        maps,
        seen,
        *_estimator(nside, iter, use_weights, use_pixel_weights, datapath),
        polarised=_is_polarised("maps", maps, pol),
        lmax=whole(lmax),
        mmax=whole(mmax),
        backend=BACKEND.get(),
    )


def alm2map(
    alms: Any,
    nside: int,
    lmax: int | None = None,
    mmax: int | None = None,
    pixwin: bool = False,
    fwhm: float = 0.0,
    sigma: float | None = None,
    pol: bool = True,
    inplace: bool = False,
    verbose: bool = True,
) -> Array:
    """Makes maps from coefficients, with the arguments of healpy's `alm2map`.

    `inplace` allows `alms` to be changed, which is never needed.
    """
    sets = read_sets("alms", alms)
    lmax, mmax = (None if limit == -1 else whole(limit) for limit in (lmax, mmax))
    polarised = _is_polarised("alms", sets, pol)
    sets = _beamed(sets, fwhm, sigma, polarised, lmax=lmax, mmax=mmax)
    if pixwin:
        sets = _windowed(sets, nside, polarised, lmax=lmax, mmax=mmax)
    return sphere.synthesis(
        sets, nside, polarised=polarised, lmax=lmax, mmax=mmax, backend=BACKEND.get()
    )


def _pair(name: str, rows: Array, spin: int) -> Array:
    if rows.shape[:-1] != (2,):
        raise ArgumentError(f"{name} has shape {rows.shape}, expected 2 rows")
    return -rows if spin == 0 else rows  # healpy keeps the sign of -(E + i B) at spin 0


def map2alm_spin(
    maps: Any, spin: int, lmax: int | None = None, mmax: int | None = None
) -> list[Array]:
    """Finds the coefficients of a spin field's two maps, like healpy's `map2alm_spin`."""
    maps, seen = read_maps("maps", maps)
    maps, (spin, lmax, mmax) = _pair("maps", maps, spin), map(whole, (spin, lmax, mmax))
    options = {"spin": spin, "lmax": lmax, "mmax": mmax, "backend": BACKEND.get()}
    return list(analysis(maps, seen, "default", 0, **options))


def alm2map_spin(
    alms: Any, nside: int, spin: int, lmax: int, mmax: int | None = None
) -> list[Array]:
    """Makes a spin field's two maps from its coefficients, like healpy's `alm2map_spin`."""
    sets = _pair("alms", read_sets("alms", alms), spin)
    spin, lmax, mmax = map(whole, (spin, lmax, mmax))
    return list(
        sphere.synthesis(sets, nside, spin=spin, lmax=lmax, mmax=mmax, backend=BACKEND.get())
    )


def map2alm_lsq(
    maps: Any, lmax: int, mmax: int, pol: bool = True, tol: float = 1e-10, maxiter: int = 20
) -> tuple[Array, float, int]:
    """Fits coefficients to the seen pixels, with the arguments of healpy's `map2alm_lsq`.

    It returns them, the relative residual and the number of iterations.
    """
    maps, seen = read_maps("maps", maps)
    maps, seen = np.atleast_2d(maps, spelled_out(seen, maps))
    polarised, lmax, mmax = _is_polarised("maps", maps, pol), whole(lmax), whole(mmax)
    options: dict[str, Any] = {"lmax": lmax, "mmax": mmax, "iterations": maxiter, "tolerance": tol}
    fit = sphere.least_squares(
        maps, nside_of(maps.shape[-1]), polarised=polarised, mask=seen, **options
    )
    squares = (np.where(seen, maps, 0) ** 2).sum(-1)
    if polarised:
        squares = np.array([squares[0], squares[1:].sum()])
    missed = squares @ fit.residuals**2
    residual = math.sqrt(missed / (squares.sum() or 1))
    return _lone(fit.coefficients), residual, int(fit.iterations.max())


def anafast(
    map1: Any,
    map2: Any = None,
    nspec: int | None = None,
    lmax: int | None = None,
    mmax: int | None = None,
    iter: int = 3,
    alm: bool = False,
    pol: bool = True,
    use_weights: bool = False,
    datapath: str | None = None,
    gal_cut: float = 0,
    use_pixel_weights: bool = False,
) -> Any:
    """Gives the spectra of maps, with the arguments of healpy's `anafast`.

    With `alm`, the coefficients of each map follow them.
    """
    options = lmax, mmax, iter, pol, use_weights, datapath, gal_cut, use_pixel_weights
    sets = [map2alm(maps, *options) for maps in ((map1,) if map2 is None else (map1, map2))]
    spectra = alm2cl(sets[0], sets[-1], lmax, mmax, nspec=nspec)
    return (spectra, *sets) if alm else spectra


def smoothing(
    map_in: Any,
    fwhm: float = 0.0,
    sigma: float | None = None,
    beam_window: Any = None,
    pol: bool = True,
    iter: int = 3,
    lmax: int | None = None,
    mmax: int | None = None,
    use_weights: bool = False,
    use_pixel_weights: bool = False,
    datapath: str | None = None,
    verbose: bool = True,
    nest: bool = False,
) -> Array:
    """Convolves maps with a beam, with the arguments of healpy's `smoothing`.

    Missing pixels count as 0, and are missing from the result too.
    """
    maps, seen = read_maps("map_in", map_in)
    grid = sphere.Healpix(nside_of(maps.shape[-1]), "nest" if nest else "ring")
    polarised, lmax, mmax = _is_polarised("map_in", maps, pol), whole(lmax), whole(mmax)
    options: dict[str, Any] = {"polarised": polarised, "lmax": lmax, "mmax": mmax}
    in_rings = [
        sphere.reorder(rows, "nest", "ring") if nest and rows is not None else rows
        for rows in (maps, seen)
    ]
    weights, iter = _estimator(grid.nside, iter, use_weights, use_pixel_weights, datapath)
    sets = analysis(in_rings[0], in_rings[1], weights, iter, backend=BACKEND.get(), **options)
    if beam_window is None:
        sets = _beamed(sets, fwhm, sigma, **options)
    elif np.ndim(beam_window) == 1:
        sets = almxfl(sets, beam_window, mmax)
    else:
        raise ArgumentError(f"beam_window has shape {np.shape(beam_window)}, expected one axis")
    return marked(sphere.synthesis(sets, grid, backend=BACKEND.get(), **options), seen, map_in)

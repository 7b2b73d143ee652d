"""In place of healpy's compiled functions, with their signatures and their readings of them."""

import sys
from typing import Any

import numpy as np

from geodet import sphere
from geodet._errors import UnsupportedError
from geodet._ops.framework import Array
from geodet._ops.grids import nside_of
from geodet.compat import healpy as ours
from geodet.compat.healpy import _files
from geodet.compat.healpy._analysis import analysis
from geodet.compat.healpy._backend import BACKEND
from geodet.compat.healpy._maps import read_maps, spelled_out, whole


def _unmasked(rows: Any) -> Any:
    """The compiled code reads a masked array's values, and not its mask."""
    return [np.asarray(row) for row in rows] if isinstance(rows, list | tuple) else np.asarray(rows)


def _outside_band(nside: int, degrees: float) -> Array:
    # With healpy's own latitudes, since a ring can lie exactly on the edge.
    lengths = _files.ring_lengths(nside)
    _, latitudes = sys.modules["healpy"].pix2ang(nside, lengths.cumsum() - 1, lonlat=True)
    return np.repeat(abs(latitudes) >= degrees, lengths)


def map2alm(
    m: Any,
    lmax: int | None = None,
    mmax: int | None = None,
    niter: int = 3,
    use_weights: bool = False,
    datapath: Any = None,
    gal_cut: float | None = 0,
    pixel_weights_filename: str | None = None,
) -> Array:
    maps, seen = read_maps("maps", _unmasked(m))
    if maps.ndim == 2 and len(maps) not in (1, 3):
        raise UnsupportedError(f"maps has {len(maps)} rows, expected 1 or 3")
    nside, polarised = nside_of(maps.shape[-1]), maps.shape[:-1] == (3,)
    if gal_cut is not None and gal_cut > 0:
        seen = spelled_out(seen, maps) & _outside_band(nside, gal_cut)
    weights: Any = "default"
    if pixel_weights_filename is not None:
        weights, niter = _files.pixel_weights(pixel_weights_filename, nside), 0
    elif use_weights:
        folder = sys.modules["healpy._sphtools"].get_datapath() if datapath is None else datapath
        weights = _files.ring_weights(folder, nside)
    options = {"lmax": whole(lmax), "mmax": whole(mmax), "backend": BACKEND.get()}
    sets = analysis(maps, seen, weights, whole(niter), polarised=polarised, **options)
    return sets if polarised else sets.reshape(-1)


def _limits(lmax: int, mmax: int) -> dict[str, Any]:
    """Without an lmax, mmax is ignored."""
    return {} if lmax < 0 else {"lmax": lmax, "mmax": mmax if 0 <= mmax <= lmax else lmax}


def alm2map(alm: Any, /, nside: int = 64, lmax: int = -1, mmax: int = -1) -> Any:
    maps = ours.alm2map(alm, nside, **_limits(lmax, mmax))
    return maps if maps.ndim == 1 else tuple(maps)


def alm2map_der1(alm: Array, /, nside: int = 64, lmax: int = -1, mmax: int = -1) -> Any:
    if alm.ndim != 1:
        raise UnsupportedError(f"alm has shape {alm.shape}, expected one axis")
    options: dict[str, Any] = _limits(lmax, mmax) | {"backend": BACKEND.get()}
    gradient = np.stack([sphere.filter(alm, root_power=1, **options), np.zeros_like(alm)])
    slopes = sphere.synthesis(gradient, nside, spin=1, **options)
    return sphere.synthesis(alm, nside, **options), *slopes


def map2alm_spin(maps: Any, spin: int, lmax: int | None = None, mmax: int | None = None) -> Any:
    return ours.map2alm_spin(_unmasked(maps), spin, lmax, mmax)


def alm2map_spin(alms: Any, nside: int, spin: int, lmax: int, mmax: int | None = None) -> Any:
    return ours.alm2map_spin(_unmasked(alms), nside, spin, lmax, mmax or lmax)

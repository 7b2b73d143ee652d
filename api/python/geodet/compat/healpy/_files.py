"""HEALPix's files of quadrature weights. A pixel's weight is (1 + w) 4 pi / pixels."""

import os
from typing import Any

import numpy as np

from geodet._errors import ArgumentError
from geodet._ops.framework import Array
from geodet.compat.healpy._installed import installed


def _first_column(path: str, count: int, nside: int) -> Array:
    if not os.path.isfile(path):
        raise ArgumentError(f"there is no file of weights at {path}")
    table = installed("astropy.io.fits", f"reading {path}").getdata(path, 1, memmap=False)
    values = np.ravel(table.field(0)).astype(np.float64)
    if values.size != count:
        raise ArgumentError(f"{path} has {values.size} weights, expected {count} for nside {nside}")
    return values


def ring_lengths(nside: int) -> Array:
    rings = np.arange(1, 4 * nside)
    return 4 * np.minimum(np.minimum(rings, rings[::-1]), nside)


def ring_weights(datapath: Any, nside: int) -> Array:
    """1 + w for each pixel. The file has the rings from a pole to the equator."""
    path = os.path.join(os.fsdecode(datapath), f"weight_ring_n{nside:05d}.fits")
    north = 1 + _first_column(path, 2 * nside, nside)
    return np.repeat(np.concatenate([north, north[-2::-1]]), ring_lengths(nside))


def pixel_weights(path: str, nside: int) -> Array:
    """1 + w for each pixel. The file has an eighth of each northern ring; the rest is symmetry."""
    stored = 1 + _first_column(path, (3 * nside + 1) * (nside + 1) // 4, nside)
    weights = np.empty(12 * nside**2)
    read = first = 0
    for ring in range(1, 2 * nside + 1):
        places = np.arange(min(ring, nside))
        # Such a ring has no pixel at longitude 0, so its quarter mirrors about another point.
        shifted = ring < nside or (ring - nside) % 2 == 0
        folded = np.minimum(places, len(places) - shifted - places)
        length = 4 * len(places)
        for start in (first, len(weights) - first - length):
            weights[start : start + length].reshape(4, -1)[:] = stored[read + folded]
        read, first = read + folded.max() + 1, first + length
    return weights


def pixel_weights_path(datapath: Any, nside: int) -> str:
    """Without a `datapath`, astropy downloads the file from healpy's site once, as for healpy."""
    name = f"full_weights/healpix_full_weights_nside_{nside:04d}.fits"
    if datapath is not None:
        return os.path.join(os.fsdecode(datapath), name)
    sites = installed("healpy.sphtfunc", "use_pixel_weights without a datapath")
    data = installed("astropy.utils.data", "use_pixel_weights")
    with (
        data.conf.set_temp("dataurl", sites.DATAURL),
        data.conf.set_temp("dataurl_mirror", sites.DATAURL_MIRROR),
    ):
        try:
            return str(data.get_pkg_data_filename(name, package="healpy", remote_timeout=30))
        except OSError as error:
            raise ArgumentError(
                f"{name} could not be downloaded ({error}); give a datapath that holds it"
            ) from error

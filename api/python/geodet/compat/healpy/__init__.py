"""healpy's harmonic functions, on NumPy arrays: `from geodet.compat import healpy as hp`.

`GEODET_BACKEND=cuda` runs them on a GPU. docs/healpy.md lists what is refused, and what differs.
"""

from geodet.compat.healpy._maps import UNSEEN, reorder, ud_grade
from geodet.compat.healpy._spectra import alm2cl, almxfl, gauss_beam
from geodet.compat.healpy._transforms import (
    alm2map,
    alm2map_spin,
    anafast,
    map2alm,
    map2alm_lsq,
    map2alm_spin,
    smoothing,
)

__all__ = [
    "UNSEEN",
    "alm2cl",
    "alm2map",
    "alm2map_spin",
    "almxfl",
    "anafast",
    "gauss_beam",
    "map2alm",
    "map2alm_lsq",
    "map2alm_spin",
    "reorder",
    "smoothing",
    "ud_grade",
]

"""healpy's harmonic functions, on NumPy arrays: `from geodet.compat import healpy as hp`.

`GEODET_BACKEND=cuda` runs them on a GPU. Every other name is an installed healpy's. docs/healpy.md
lists what differs.
"""

from typing import Any

from geodet._errors import UnsupportedError
from geodet.compat.healpy._installed import installed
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


def __getattr__(name: str) -> Any:
    if name.startswith("_") and name != "__version__":  # such as those that Python probes for
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        healpy = installed("healpy", f"{name} is not one of geodet's, so it")
    except UnsupportedError as error:
        raise AttributeError(str(error)) from None
    return getattr(healpy, name)

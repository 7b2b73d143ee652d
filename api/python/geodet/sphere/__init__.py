"""Spherical harmonic transforms and spectra, with healpy's conventions.

Each function takes NumPy arrays, PyTorch tensors or CuPy arrays with any leading batch shape, and
returns the kind it was given, on the same device.
"""

from geodet.sphere._functions import adjoint, analysis, residual, spectrum, synthesis
from geodet.sphere._grids import Healpix
from geodet.sphere._modes import coefficient_count, coefficient_index

Healpix.__module__ = __name__  # pickles name the public module

__all__ = [
    "Healpix",
    "adjoint",
    "analysis",
    "coefficient_count",
    "coefficient_index",
    "residual",
    "spectrum",
    "synthesis",
]

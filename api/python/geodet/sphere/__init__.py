"""Grids, spherical harmonic transforms, reordering and spectra, with healpy's conventions.

Each function takes the arrays of NumPy, PyTorch, CuPy or JAX with any leading batch shape, and
returns the kind it was given, on the same device.
"""

from geodet._ops.grids import Equiangular, Gauss, Grid, Healpix, Lobatto, Octahedral, Reduced
from geodet._ops.modes import coefficient_count, coefficient_index
from geodet.sphere._fields import divergence_vorticity, regrid, slopes, smooth, winds
from geodet.sphere._filter import filter, gaussian_beam
from geodet.sphere._harmonics import adjoint, analysis, residual, synthesis
from geodet.sphere._interpolation import interpolate
from geodet.sphere._least_squares import Fit, least_squares
from geodet.sphere._off_grid import evaluate, evaluate_adjoint, rotate
from geodet.sphere._padding import pad
from geodet.sphere._pixels import locate, pixel_centres, reorder, resize
from geodet.sphere._random import random_coefficients, random_sky
from geodet.sphere._spectrum import polarised_spectra, spectrum

for _class in (Equiangular, Fit, Gauss, Grid, Healpix, Lobatto, Octahedral, Reduced):
    _class.__module__ = __name__  # pickles name the public module

__all__ = [
    "Equiangular",
    "Fit",
    "Gauss",
    "Grid",
    "Healpix",
    "Lobatto",
    "Octahedral",
    "Reduced",
    "adjoint",
    "analysis",
    "coefficient_count",
    "coefficient_index",
    "divergence_vorticity",
    "evaluate",
    "evaluate_adjoint",
    "filter",
    "gaussian_beam",
    "interpolate",
    "least_squares",
    "locate",
    "pad",
    "pixel_centres",
    "polarised_spectra",
    "random_coefficients",
    "random_sky",
    "regrid",
    "reorder",
    "residual",
    "resize",
    "rotate",
    "slopes",
    "smooth",
    "spectrum",
    "synthesis",
    "winds",
]

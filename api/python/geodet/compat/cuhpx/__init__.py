"""cuHPX: `from geodet.compat.cuhpx import SHTCUDA, iSHTCUDA`.

As in cuHPX, `lmax` and `mmax` are counts, coefficients are dense `[..., lmax, mmax]`, analysis uses
ring weights and no iteration, and scalars have no Condon-Shortley phase whatever `csphase` says.
Everything runs on CPU and CUDA tensors. docs/cuhpx.md lists where the results differ.
"""

from geodet.compat.cuhpx._regridding import Grid, Regridding
from geodet.compat.cuhpx._reorders import (
    flat2flat,
    flat2nest,
    flat2ring,
    nest2flat,
    nest2ring,
    ring2flat,
    ring2nest,
)
from geodet.compat.cuhpx._transforms import SHT, SHTCUDA, VectoriSHT, VectorSHT, iSHT, iSHTCUDA

for _class in (Grid, Regridding, SHT, SHTCUDA, VectorSHT, VectoriSHT, iSHT, iSHTCUDA):
    _class.__module__ = __name__  # pickles name the public module

__all__ = [
    "SHT",
    "SHTCUDA",
    "Grid",
    "Regridding",
    "VectorSHT",
    "VectoriSHT",
    "flat2flat",
    "flat2nest",
    "flat2ring",
    "iSHT",
    "iSHTCUDA",
    "nest2flat",
    "nest2ring",
    "ring2flat",
    "ring2nest",
]

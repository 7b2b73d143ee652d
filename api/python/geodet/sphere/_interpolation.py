"""A map's values between its pixels."""

from geodet._errors import ArgumentError
from geodet._frameworks.choice import adopt
from geodet._frameworks.entry import entry
from geodet._ops.dtypes import coordinate_dtype, widened
from geodet._ops.framework import Array
from geodet._ops.grids import Grid, grid_of
from geodet._ops.resampling import INTERPOLATE, Interpolation


@entry
def interpolate(
    maps: Array, angles: Array, grid: Grid | int | None = None, *, backend: str | None = None
) -> Array:
    """Every map at every direction, `[*batch, *angles.shape[:-1]]`, by bilinear interpolation.

    `angles` is `[..., 2]`: a colatitude and a longitude, in radians. On HEALPix, this is healpy's
    `get_interp_val`. A pole without a ring of its own has the mean of the nearest ring. A direction
    gives NaN if it is not finite, or its colatitude is outside 0 to pi. Both the maps and the
    angles have derivatives.
    """
    framework, (maps, angles) = adopt(maps=maps, angles=angles)
    if angles is None or tuple(angles.shape[-1:]) != (2,):
        found = "is None" if angles is None else f"has shape {tuple(angles.shape)}"
        raise ArgumentError(f"angles {found}, expected a shape that ends in 2")
    settings = Interpolation(grid_of(maps.shape, grid).key, "none", backend)
    angles = framework.contiguous(angles, coordinate_dtype("angles", framework.dtype(angles)))
    return INTERPOLATE(framework, widened(framework, "maps", maps, "real"), angles, settings)

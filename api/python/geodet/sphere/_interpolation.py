"""A map's values between its pixels."""

from geodet._frameworks.choice import adopt
from geodet._frameworks.entry import entry
from geodet._ops.dtypes import checked_directions, widened
from geodet._ops.framework import Array
from geodet._ops.grids import Grid, grid_of
from geodet._ops.resampling import INTERPOLATE, Interpolation


@entry
def interpolate(
    maps: Array, angles: Array, grid: Grid | int | None = None, *, backend: str | None = None
) -> Array:
    """Reads every map at every direction, by bilinear interpolation.

    The result is `[*batch, *angles.shape[:-1]]`. On HEALPix, this is healpy's `get_interp_val`, and
    as there, UNSEEN is a number like any other. A pole without a ring of its own has the mean of
    the nearest ring. The angles may be float32 or float64, whatever the maps are.

    Both arrays have derivatives of any order. On a ring or a pixel's meridian, the derivative is
    that of one side. A direction gives NaN if it is not finite, or its colatitude is out of range.
    It then adds nothing to the maps' gradient. Its own gradient is NaN, or 0 if the loss leaves its
    values out.

    Args:
        maps: Real maps, `[..., *grid.shape]`.
        angles: `[..., 2]`: a colatitude from 0 to pi and a longitude, in radians.
        grid: The maps' grid, or an nside. By default it is HEALPix in RING order.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    framework, (maps, angles) = adopt(maps=maps, angles=angles)
    angles = checked_directions(framework, angles)
    settings = Interpolation(grid_of(maps.shape, grid).key, "none", backend)
    return INTERPOLATE(framework, widened(framework, "maps", maps, "real"), angles, settings)

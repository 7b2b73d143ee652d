"""HEALPix maps in another order or resolution, and from pixels to directions and back."""

import operator
from typing import Literal

import numpy as np

from geodet._abi import c
from geodet._checks import choose
from geodet._errors import ArgumentError
from geodet._frameworks.choice import adopt
from geodet._frameworks.entry import entry
from geodet._ops.dtypes import widened
from geodet._ops.framework import Array
from geodet._ops.grids import Grid, Healpix, as_grid, grid_of, nside_of
from geodet._ops.pixels import (
    CENTRES,
    LOCATE,
    REDUCTIONS,
    REORDER,
    RESIZE,
    OnGrid,
    Reordering,
    Resizing,
)


@entry
def reorder(
    maps: Array, source: str, target: str, *, axis: int = -1, backend: str | None = None
) -> Array:
    """HEALPix maps of any dtype, from one order to another. The orders are those of `Healpix`.

    The pixels are along `axis`. All that follows that axis moves as one element.
    """
    framework, (maps,) = adopt(maps=maps)
    choose("source", source, c.ORDER)
    choose("target", target, c.ORDER)
    if not hasattr(axis, "__index__") or not -maps.ndim <= axis < maps.ndim:
        raise ArgumentError(f"axis is {axis!r}, expected an axis of the shape {tuple(maps.shape)}")
    if getattr(maps.dtype, "hasobject", False):
        raise ArgumentError(f"maps have dtype {maps.dtype}, expected one without Python objects")
    axis = operator.index(axis) % maps.ndim - maps.ndim
    nside = nside_of(operator.index(maps.shape[axis]))
    settings = Reordering(Healpix(nside, source).key, Healpix(nside, target).key, axis, backend)
    return REORDER(framework, maps, settings)


@entry
def resize(
    maps: Array,
    source: Grid | int,
    target: Grid | int,
    *,
    reduction: Literal["mean", "sum"] = "mean",
    backend: str | None = None,
) -> Array:
    """Real maps from one HEALPix grid to another, in any orders, by merging or splitting pixels.

    A large pixel is the `reduction` of its parts, whichever way the size changes.
    """
    framework, (maps,) = adopt(maps=maps)
    grids = {"source": as_grid(source, "source"), "target": as_grid(target, "target")}
    for name, grid in grids.items():
        if not isinstance(grid, Healpix):
            raise ArgumentError(f"{name} is {grid}, expected a Healpix grid; regrid takes any")
    choose("reduction", reduction, REDUCTIONS)
    settings = Resizing(grid_of(maps.shape, source).key, grids["target"].key, reduction, backend)
    return RESIZE(framework, widened(framework, "maps", maps, "real"), settings)


@entry
def pixel_centres(grid: Grid | int, pixels: Array = None, *, backend: str | None = None) -> Array:
    """The colatitude and longitude of each pixel, in radians, as float64 `[..., 2]`.

    `pixels` is int32 or int64, and counts through a map as if it were flat; -1 gives NaN. Without
    it, the result is a NumPy array `[*grid.shape, 2]`.
    """
    grid = as_grid(grid)
    if pixels is None:
        pixels = np.arange(grid.pixels).reshape(grid.shape)
    framework, (pixels,) = adopt(pixels=pixels)
    if framework.dtype(pixels) not in ("int32", "int64"):
        raise ArgumentError(f"pixels has dtype {framework.dtype(pixels)}, expected int32 or int64")
    return CENTRES(framework, pixels, OnGrid(grid.key, backend))


@entry
def locate(angles: Array, grid: Grid | int, *, backend: str | None = None) -> Array:
    """The int64 pixel that holds each direction `[..., 2]`: a colatitude and a longitude.

    It is -1 if the colatitude is outside 0 to pi, as its dtype rounds that, or the longitude is not
    finite. On any grid but HEALPix, it is on the nearest ring at the nearest longitude.
    """
    framework, (angles,) = adopt(angles=angles)
    if tuple(angles.shape[-1:]) != (2,):
        raise ArgumentError(f"angles has shape {tuple(angles.shape)}, expected it to end in 2")
    angles = widened(framework, "angles", framework.constant(angles), "real")
    grid = as_grid(grid)
    pixels = LOCATE(framework, angles, OnGrid(grid.key, backend))
    if grid.pixels > 1 << 31 and framework.dtype(pixels) == "int32":
        raise ArgumentError(f"{grid} has too many pixels for int32; set jax_enable_x64")
    return pixels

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
    """Stores HEALPix maps in another order.

    Args:
        maps: Maps of any dtype.
        source: Their order: "ring", "nest", or an XY order such as "xy-s-e".
        target: The result's order.
        axis: The axis of the pixels. All that follows it moves as one element.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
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
    """Moves real maps to another HEALPix resolution, by merging or splitting pixels.

    Args:
        maps: Real maps on `source`.
        source: Their `Healpix` grid, in any order, or an nside.
        target: The result's `Healpix` grid, in any order, or an nside.
        reduction: Whether a large pixel is the "mean" or the "sum" of its parts, either way.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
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
    """Gives each pixel's colatitude and longitude, in radians, as float64 `[..., 2]`.

    Pixel -1 gives NaN. Any other outside the grid is an error, except that a GPU gives NaN for it
    on the grids other than HEALPix.

    Args:
        grid: A grid, or an nside.
        pixels: int32 or int64 numbers, which count through a map as if it were flat. Without them,
            the result is a NumPy array `[*grid.shape, 2]` for all the pixels.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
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
    """Finds the pixel that holds each direction, as int64.

    Pixels count through a map as if it were flat. On any grid but HEALPix, a direction belongs to
    the nearest ring, and the nearest longitude on that. The result is -1 if the longitude is not
    finite, or the colatitude is outside 0 to pi as its dtype rounds that.

    Args:
        angles: `[..., 2]`: a colatitude from 0 to pi and a longitude, in radians.
        grid: A grid, or an nside.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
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

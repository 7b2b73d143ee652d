"""From pixels to directions, and back."""

import math
from typing import NamedTuple

import numpy as np

from geodet._arrays import Array, Framework, is_tensor
from geodet._context import context_for
from geodet._errors import ArgumentError, CaptureError
from geodet._library import HOST, check, declare
from geodet._operands import Operands
from geodet._plans import cache
from geodet.sphere._dispatch import apply, gather, one_node, widened
from geodet.sphere._grids import Grid, Healpix, as_grid, c_grid

_centres = declare("geodet_pixel_centres", "ppppp")
_locate = declare("geodet_pixel_locate", "ppppp")
_FLOAT32_PI = float(np.float32(math.pi))  # above pi, so it would be past the south pole


class Settings(NamedTuple):
    grid: str
    backend: str | None


class _Rings:
    """A grid's colatitudes on one device, which are kept as a plan is."""

    def __init__(self, framework: Framework, grid: Grid, like: Array, capturing: bool) -> None:
        if capturing:
            raise CaptureError(
                f"the rings of {grid} must be copied to the GPU; make one call first"
            )
        self.colatitudes = framework.upload(grid.colatitudes(), like)
        self.bytes = 8 * grid.shape[0]


def _colatitudes(framework: Framework, grid: Grid, like: Array) -> Array:
    device = framework.device(like)
    capturing = framework.stream(device) != 0 and framework.is_capturing(device)
    key = framework, grid
    rings = cache.get(device, key, lambda: _Rings(framework, grid, like, capturing), capturing)
    return rings.colatitudes


def _latlon_centres(framework: Framework, pixels: Array, grid: Grid) -> Array:
    xp, longitudes = framework.module, grid.shape[1]
    pixels = framework.contiguous(pixels, "int64")
    inside = (pixels >= 0) & (pixels < grid.pixels)
    if framework.device(pixels) == HOST and len(wrong := pixels[~inside & (pixels != -1)]):
        raise ArgumentError(f"pixels holds {int(wrong[0])}, expected -1 to {grid.pixels - 1}")
    colatitude = _colatitudes(framework, grid, pixels)[xp.where(inside, pixels, 0) // longitudes]
    longitude = framework.contiguous(pixels % longitudes, "float64") * (2 * math.pi / longitudes)
    return xp.where(inside[:, None], xp.stack([colatitude, longitude], -1), math.nan)


def _latlon_locate(framework: Framework, angles: Array, grid: Grid) -> Array:
    xp, longitudes = framework.module, grid.shape[1]
    inside = (angles[:, 0] >= 0) & (angles[:, 0] <= math.pi) & xp.isfinite(angles[:, 1])
    colatitude, longitude = (xp.where(inside, angles[:, it], 0) for it in (0, 1))
    rings = _colatitudes(framework, grid, angles)
    ring = xp.searchsorted((rings[:-1] + rings[1:]) / 2, colatitude, side="right")
    step = xp.floor(longitude % (2 * math.pi) * (longitudes / (2 * math.pi)) + 0.5)
    return xp.where(
        inside, ring * longitudes + framework.contiguous(step, "int64") % longitudes, -1
    )


def run_centres(framework: Framework, pixels: Array, it: Settings) -> Array:
    grid, shape, context = as_grid(it.grid), (*pixels.shape, 2), context_for(it.backend)
    if not isinstance(grid, Healpix):
        return _latlon_centres(framework, pixels.reshape(-1), grid).reshape(shape)
    arrays, count = Operands(framework, pixels), math.prod(pixels.shape)
    angles, written = arrays.write(shape, "float64", (count, 2))
    with c_grid(it.grid) as handle:
        read = arrays.read("pixels", pixels, (count,))
        check(_centres(context.handle, handle, read, written, arrays.call()))
    return angles


def run_locate(framework: Framework, angles: Array, it: Settings) -> Array:
    grid, shape, context = as_grid(it.grid), tuple(angles.shape[:-1]), context_for(it.backend)
    if not isinstance(grid, Healpix):
        return _latlon_locate(framework, angles.reshape(-1, 2), grid).reshape(shape)
    arrays, count = Operands(framework, angles), math.prod(shape)
    pixels, written = arrays.write(shape, "int64", (count,))
    with c_grid(it.grid) as handle:
        read = arrays.read("angles", angles, (count, angles.shape[-1]))
        check(_locate(context.handle, handle, read, written, arrays.call()))
    return pixels


@one_node
def pixel_centres(grid: Grid | int, pixels: Array = None, *, backend: str | None = None) -> Array:
    """The colatitude and longitude of each pixel, in radians, as float64 `[..., 2]`.

    `pixels` is int32 or int64, and counts through a map as if it were flat; -1 gives NaN. Without
    it, the result is a NumPy array `[*grid.shape, 2]`.
    """
    grid = as_grid(grid)
    if pixels is None:
        pixels = np.arange(grid.pixels).reshape(grid.shape)
    framework, (pixels,) = gather(pixels=pixels)
    if framework.dtype(pixels) not in ("int32", "int64"):
        raise ArgumentError(f"pixels has dtype {framework.dtype(pixels)}, expected int32 or int64")
    return apply(run_centres, framework, pixels, Settings(grid.key, backend))


@one_node
def locate(angles: Array, grid: Grid | int, *, backend: str | None = None) -> Array:
    """The int64 pixel that holds each direction `[..., 2]`: a colatitude and a longitude.

    It is -1 if the colatitude is outside 0 to pi, as its dtype rounds that, or the longitude is not
    finite. On a latitude-longitude grid, it is on the nearest ring at the nearest longitude.
    """
    framework, (angles,) = gather(angles=angles)
    if tuple(angles.shape[-1:]) != (2,):
        raise ArgumentError(f"angles has shape {tuple(angles.shape)}, expected it to end in 2")
    angles = widened(framework, "angles", angles.detach() if is_tensor(angles) else angles, "real")
    if framework.dtype(angles) == "float32":
        xp, angles = framework.module, framework.contiguous(angles, "float64")
        colatitudes = xp.where(angles[..., 0] == _FLOAT32_PI, math.pi, angles[..., 0])
        angles = xp.stack([colatitudes, angles[..., 1]], -1)
    return apply(run_locate, framework, angles, Settings(as_grid(grid).key, backend))

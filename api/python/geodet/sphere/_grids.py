"""Grids on the sphere."""

import contextlib
import ctypes
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

from geodet._errors import ArgumentError
from geodet._library import HOST, check, choose, declare, pack_array, whole_number

WEIGHTS = {"default": 0, "ring": 1}

_create = declare("geodet_grid_create_healpix", "lip")
_destroy = declare("geodet_grid_destroy", "p", "")
_weights = declare("geodet_grid_weights", "pip")


@contextlib.contextmanager
def c_grid(nside: int) -> Iterator[ctypes.c_void_p]:
    handle = ctypes.c_void_p()
    check(_create(nside, 0, ctypes.byref(handle)))
    try:
        yield handle
    finally:
        _destroy(handle)


def nside_of(pixels: int) -> int:
    nside = math.isqrt(pixels // 12)
    if nside == 0 or 12 * nside * nside != pixels:
        raise ArgumentError(f"a map has {pixels} pixels, expected 12 nside^2 as on HEALPix")
    return nside


@dataclass(frozen=True)
class Healpix:
    """HEALPix in RING order, at any nside. Wherever a grid is expected, a number means this."""

    nside: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "nside", whole_number("nside", self.nside, 1))

    @property
    def pixels(self) -> int:
        return 12 * self.nside**2

    @property
    def rings(self) -> int:
        return 4 * self.nside - 1

    def ring_weights(self, weights: str = "default") -> npt.NDArray[np.float64]:
        """The quadrature weight of one pixel of each ring, north to south."""
        kind = choose("weights", weights, WEIGHTS)
        with c_grid(self.nside) as grid:
            result = np.empty(self.rings)
            check(
                _weights(grid, kind, pack_array(result.ctypes.data, "float64", HOST, result.shape))
            )
        return result

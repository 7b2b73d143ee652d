"""Grids on the sphere."""

import functools
import math
import operator
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from geodet._abi import c
from geodet._abi.loader import Handle
from geodet._checks import choose, whole_number
from geodet._errors import ArgumentError
from geodet._ops.call import host_descriptor

_KEY = re.compile(rf"n(\d+)/([a-z-]+)|({'|'.join(c.LATITUDES)})(\d+)x(\d+)")
_REDUCED_KEY = re.compile(r"octahedral(\d+)|reduced(\d+(?:-\d+)*)")
_MOST_RINGS, _MOST_LONGITUDES = (1 << 16) + 1, 1 << 28


class Grid(ABC):
    """The base of all grids, which are rings of latitude with equally spaced pixels.

    Every grid has `rings`, their number. Where a grid is expected, a number is a HEALPix nside.
    """

    key: str
    """The grid as PyTorch operators and the case table name it."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, ...]:
        """The shape of one map."""

    @property
    @abstractmethod
    def lmax(self) -> int:
        """The highest degree that a transform keeps by default."""

    def mmax(self, lmax: int) -> int:
        """Gives the highest order that analysis finds by default.

        Args:
            lmax: The analysis's highest degree.
        """
        return lmax

    @property
    def pixels(self) -> int:
        """The number of pixels in one map."""
        return math.prod(self.shape)

    def ring_weights(self, weights: str = "default") -> npt.NDArray[np.float64]:
        """Gives the quadrature weight of one pixel of each ring, from north to south.

        Args:
            weights: "default" for the grid's own quadrature, or "ring" for HEALPix's ring weights.
        """
        return self._for_each_ring(c.grid_weights, choose("weights", weights, c.WEIGHTS))

    def colatitudes(self) -> npt.NDArray[np.float64]:
        """Gives the angle of each ring from the north pole, in radians."""
        return self._for_each_ring(c.grid_colatitudes)

    def _for_each_ring(self, function: Any, *options: int) -> npt.NDArray[np.float64]:
        result = np.empty(c.grid_rings(c_grid(self.key)))
        function(c_grid(self.key), *options, host_descriptor(result))
        return result

    @abstractmethod
    def _create(self, handle: object) -> None: ...


@dataclass(frozen=True)
class Healpix(Grid):
    """The HEALPix grid, whose pixels have equal areas. Maps are `[..., 12 nside^2]`.

    Args:
        nside: The pixels along a side of each of the 12 faces. Any order but "ring" needs a power
            of two.
        order: "ring", "nest", or an XY order such as "xy-s-e". That names the corner of a face
            where x and y are 0, and then the corner that x runs to.
    """

    nside: int
    order: str = "ring"

    def __post_init__(self) -> None:
        object.__setattr__(self, "nside", whole_number("nside", self.nside, 1))
        if self.nside > 1 << 29:
            raise ArgumentError(f"nside is {self.nside}, expected 1 to 2^29")
        if choose("order", self.order, c.ORDER) and self.nside & (self.nside - 1):
            raise ArgumentError(
                f"nside is {self.nside}, expected a power of two for order {self.order!r}"
            )
        object.__setattr__(self, "key", f"n{self.nside}/{self.order}")

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of one map."""
        return (12 * self.nside**2,)

    @property
    def rings(self) -> int:
        """The number of rings."""
        return 4 * self.nside - 1

    @property
    def lmax(self) -> int:
        """The highest degree that a transform keeps by default, which is 3 nside - 1."""
        return 3 * self.nside - 1

    def _create(self, handle: object) -> None:
        c.grid_create_healpix(self.nside, c.ORDER[self.order], handle)


@dataclass(frozen=True)
class _LatLon(Grid):
    """Maps are `[..., rings, longitudes]`, from the north and eastward from longitude 0."""

    rings: int
    longitudes: int

    def __post_init__(self) -> None:
        least = 2 if self._latitudes in ("lobatto", "equiangular") else 1
        object.__setattr__(self, "rings", whole_number("rings", self.rings, least))
        object.__setattr__(self, "longitudes", whole_number("longitudes", self.longitudes, 1))
        if self.rings * self.longitudes >= 1 << 62:
            raise ArgumentError(
                f"the grid is {self.rings} by {self.longitudes}, expected below 2^62 pixels"
            )
        object.__setattr__(self, "key", f"{self._latitudes}{self.rings}x{self.longitudes}")

    @property
    @abstractmethod
    def _latitudes(self) -> str: ...

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of one map."""
        return (self.rings, self.longitudes)

    def mmax(self, lmax: int) -> int:
        """Gives the highest order that analysis finds by default.

        Args:
            lmax: The analysis's highest degree.
        """
        return min(lmax, (self.longitudes - 1) // 2)

    def _create(self, handle: object) -> None:
        c.grid_create_latlon(c.LATITUDES[self._latitudes], *self.shape, handle)


@dataclass(frozen=True)
class Gauss(_LatLon):
    """Rings at the Gauss-Legendre nodes. Maps are `[..., rings, longitudes]`.

    Args:
        rings: The number of rings, which run from the north.
        longitudes: The pixels of each ring, which run eastward from longitude 0.
    """

    @property
    def _latitudes(self) -> str:
        return "gauss"

    @property
    def lmax(self) -> int:
        """The highest degree that a transform keeps by default, which is rings - 1."""
        return self.rings - 1


@dataclass(frozen=True)
class Lobatto(_LatLon):
    """Rings at the Gauss-Lobatto nodes, with both poles. Maps are `[..., rings, longitudes]`.

    Args:
        rings: The number of rings, which run from the north.
        longitudes: The pixels of each ring, which run eastward from longitude 0.
    """

    @property
    def _latitudes(self) -> str:
        return "lobatto"

    @property
    def lmax(self) -> int:
        """The highest degree that a transform keeps by default, which is rings - 2."""
        return self.rings - 2


@dataclass(frozen=True)
class Equiangular(_LatLon):
    """Equally spaced rings. Maps are `[..., rings, longitudes]`.

    Args:
        rings: The number of rings, which run from the north.
        longitudes: The pixels of each ring, which run eastward from longitude 0.
        poles: Whether the first and last rings are on the poles, with Clenshaw-Curtis weights.
            Otherwise they are half a step away, with the weights of Fejer's first rule.
    """

    poles: bool = True

    @property
    def _latitudes(self) -> str:
        return "equiangular" if self.poles else "midpoint"

    @property
    def lmax(self) -> int:
        """The highest degree that a transform keeps by default, which is (rings - 1) // 2."""
        return (self.rings - 1) // 2


@dataclass(frozen=True, init=False, repr=False)
class Reduced(Grid):
    """Gauss rings that each have their own number of pixels.

    Maps are `[..., pixels]`, ring by ring from the north and eastward from longitude 0. The default
    lmax is the cubic truncation, (rings - 1) // 2, or less if the rings are too short to analyse
    that well. If the two hemispheres differ, transforms take up to twice as long.

    Args:
        longitudes: The pixels of each ring, from the north. GRIB calls this list "pl".
    """

    longitudes: tuple[int, ...]

    def __init__(self, longitudes: Iterable[int]) -> None:
        given = longitudes.tolist() if hasattr(longitudes, "tolist") else longitudes
        if not isinstance(given, Iterable):
            raise ArgumentError(f"longitudes is {given!r}, expected a number for each ring")
        lengths = tuple(whole_number(f"longitudes[{i}]", n, 1) for i, n in enumerate(given))
        if not 1 <= len(lengths) <= _MOST_RINGS:
            raise ArgumentError(f"longitudes has {len(lengths)} rings, expected 1 to {_MOST_RINGS}")
        if max(lengths) > _MOST_LONGITUDES:
            raise ArgumentError(f"longitudes holds {max(lengths)}, expected 1 to 2^28")
        object.__setattr__(self, "longitudes", lengths)
        object.__setattr__(self, "key", "reduced" + "-".join(map(str, lengths)))

    def __repr__(self) -> str:
        lengths = [str(length) for length in self.longitudes]
        shown = lengths if len(lengths) <= 8 else [*lengths[:3], "...", *lengths[-3:]]
        return f"Reduced([{', '.join(shown)}])"

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of one map."""
        return (sum(self.longitudes),)

    @property
    def rings(self) -> int:
        """The number of rings."""
        return len(self.longitudes)

    @property
    def lmax(self) -> int:
        """The highest degree that a transform keeps by default, at most (rings - 1) // 2."""
        return int(c.grid_lmax(c_grid(self.key)))

    def mmax(self, lmax: int) -> int:
        """Gives the highest order that analysis finds by default.

        Args:
            lmax: The analysis's highest degree.
        """
        return min(lmax, (max(self.longitudes) - 1) // 2)

    def _create(self, handle: object) -> None:
        c.grid_create_reduced(host_descriptor(np.array(self.longitudes, np.int64)), handle)


@dataclass(frozen=True)
class Octahedral(Grid):
    """ECMWF's octahedral grid, whose Gauss rings have 20, 24, 28, ... pixels from each pole.

    Maps are `[..., 4 n (n + 9)]`, ring by ring from the north and eastward from longitude 0.

    Args:
        n: The rings in each hemisphere, such as 640 for O640.
    """

    n: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "n", whole_number("n", self.n, 1))
        if self.n > _MOST_RINGS // 2:
            raise ArgumentError(f"n is {self.n}, expected 1 to {_MOST_RINGS // 2}")
        object.__setattr__(self, "key", f"octahedral{self.n}")

    @property
    def longitudes(self) -> tuple[int, ...]:
        """The pixels of each ring, from the north."""
        northern = range(20, 20 + 4 * self.n, 4)
        return (*northern, *reversed(northern))

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of one map."""
        return (4 * self.n * (self.n + 9),)

    @property
    def rings(self) -> int:
        """The number of rings."""
        return 2 * self.n

    @property
    def lmax(self) -> int:
        """The highest degree that a transform keeps by default, which is n - 1."""
        return self.n - 1

    def mmax(self, lmax: int) -> int:
        """Gives the highest order that analysis finds by default.

        Args:
            lmax: The analysis's highest degree.
        """
        return min(lmax, 2 * self.n + 7)

    def _create(self, handle: object) -> None:
        c.grid_create_octahedral(self.n, handle)


@functools.lru_cache(256)
def _from_key(key: str) -> Grid | None:
    if parts := _REDUCED_KEY.fullmatch(key):
        return Octahedral(int(parts[1])) if parts[1] else Reduced(map(int, parts[2].split("-")))
    parts = _KEY.fullmatch(key)
    if not parts:
        return None
    if parts[1]:
        return Healpix(int(parts[1]), parts[2])
    kind, sizes = parts[3], (int(parts[4]), int(parts[5]))
    if kind in ("gauss", "lobatto"):
        return Gauss(*sizes) if kind == "gauss" else Lobatto(*sizes)
    return Equiangular(*sizes, poles=kind == "equiangular")


def as_grid(given: Any, name: str = "grid") -> Grid:
    """From a grid, its key or an nside."""
    grid: Any = _from_key(given) if isinstance(given, str) else given
    if isinstance(grid, Grid):
        return grid
    if not hasattr(grid, "__index__"):
        raise ArgumentError(f"{name} is {given!r}, expected a grid or an nside")
    return Healpix(grid)


def nside_of(pixels: int) -> int:
    nside = math.isqrt(pixels // 12)
    if nside == 0 or 12 * nside * nside != pixels:
        raise ArgumentError(f"a map has {pixels} pixels, expected 12 nside^2 as on HEALPix")
    return nside


def grid_of(shape: Sequence[int], given: Any, name: str = "grid") -> Grid:
    """That of maps with this shape. If none is given, it is HEALPix in RING order."""
    pixels = operator.index(shape[-1]) if shape else 1
    grid = as_grid(nside_of(pixels) if given is None else given, name)
    if given is None and len(shape) > 1 and pixels > 12:
        rows = shape[-2]
        if 2 * rows == pixels or 2 * rows - 2 == pixels:
            raise ArgumentError(
                f"maps have shape {tuple(shape)}, which may be {rows} HEALPix maps or one of "
                f"{rows} rings and {pixels} longitudes; give the grid, such as "
                f"Healpix({nside_of(pixels)}), Equiangular({rows}, {pixels}) or "
                f"Gauss({rows}, {pixels})"
            )
    if isinstance(grid, Healpix) and pixels != grid.pixels:
        raise ArgumentError(f"a map has {pixels} pixels, but nside {grid.nside} has {grid.pixels}")
    if tuple(map(operator.index, shape[-len(grid.shape) :])) != grid.shape:
        raise ArgumentError(
            f"maps have shape {tuple(shape)}, expected it to end in {grid.shape} for {grid}"
        )
    return grid


# Never evicted: it is small, and a captured graph may read its rings.
@functools.cache
def c_grid(key: str) -> Handle:
    return Handle(as_grid(key)._create, c.grid_destroy)

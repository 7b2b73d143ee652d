"""What a transform is asked to do."""

import functools
import operator
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from geodet._arrays import working_dtype
from geodet._errors import ArgumentError
from geodet._library import choose, whole_number
from geodet.sphere._grids import WEIGHTS, as_grid, grid_of
from geodet.sphere._modes import Modes, modes_for, modes_from

Layout = Literal["packed", "dense"]
Weights = Literal["default", "ring"]
ShortRings = Literal["fold", "drop"]
Shape = tuple[int, ...]

COMPLEX = {"float32": "complex64", "float64": "complex128"}
REAL = {"complex64": "float32", "complex128": "float64"}
SHORT_RINGS = {"fold": 0, "drop": 1}
_GREATEST_SPIN = 32


class Transform(NamedTuple):
    """Complete and checked. The fields are also the arguments of the PyTorch operators."""

    operation: str
    gradient: bool
    grid: str
    spin: int
    lmax: int
    mmax: int
    layout: str
    condon_shortley: bool
    weights: str
    iterations: int  # -1 is the library's default
    tolerance: float  # of least squares; likewise
    backend: str | None
    short_rings: str = "fold"

    @property
    def gives_maps(self) -> bool:
        return (self.operation == "synthesis") != self.gradient

    def item_shapes(self, share: tuple[Shape, Shape] | None = None) -> tuple[Shape, Shape]:
        """Of one field of the input and of the output. `share` is a rank's map and set."""
        maps, sets = share or (
            as_grid(self.grid).shape,
            Modes(self.lmax, self.mmax, self.layout).shape,
        )
        if self.spin:
            maps, sets = (2, *maps), (2, *sets)
        return (sets, maps) if self.gives_maps else (maps, sets)

    def dtypes(self, given: str) -> tuple[str, str]:
        """That the input is computed in, and that of the output."""
        if self.gives_maps:
            dtype = working_dtype("coefficients", given, "complex")
            return dtype, REAL[dtype]
        dtype = working_dtype("maps", given, "real")
        return dtype, COMPLEX[dtype]


def check_spin(spin: int) -> int:
    spin = whole_number("spin", spin)
    if spin > _GREATEST_SPIN:
        raise ArgumentError(f"spin is {spin}, expected 0 to {_GREATEST_SPIN}")
    return spin


def expect_components(name: str, shape: Sequence[int], axes: int, count: int, why: str) -> None:
    """That the axis before the last `axes` has length `count`."""
    if len(shape) <= axes or operator.index(shape[-axes - 1]) != count:
        raise ArgumentError(
            f"{name} have shape {tuple(shape)}, expected {count} along axis {-axes - 1} for {why}"
        )


def complete(
    shape: Sequence[int],
    operation: str,
    given_grid: str | int | None,
    spin: int,
    lmax: int | None,
    mmax: int | None,
    layout: str,
    condon_shortley: bool,
    weights: str,
    iterations: int | None,
    backend: str | None,
    short_rings: str = "fold",
) -> Transform:
    """The transform that a caller means, given the shape of its input."""
    if operation == "synthesis":
        grid = as_grid(given_grid)
        modes = modes_for(grid, shape, lmax, mmax, layout)
        name, axes = "coefficients", len(modes.shape)
    else:
        grid = grid_of(shape, given_grid)
        modes = modes_from(grid, lmax, mmax, layout)
        name, axes = "maps", len(grid.shape)
    if spin := check_spin(spin):
        expect_components(name, shape, axes, 2, f"spin {spin}")
    choose("weights", weights, WEIGHTS)
    choose("short_rings", short_rings, SHORT_RINGS)
    iterations = -1 if iterations is None else whole_number("iterations", iterations)
    options = bool(condon_shortley), weights, iterations, -1.0, backend, short_rings
    return Transform(operation, False, grid.key, spin, modes.lmax, modes.mmax, layout, *options)


_cached = functools.lru_cache(256, typed=True)(complete)


def remembered(*arguments: Any) -> Transform:
    """`complete`, which takes longer than a small transform."""
    try:
        return _cached(*arguments)
    except TypeError:  # a symbolic shape has no hash
        return complete(*arguments)

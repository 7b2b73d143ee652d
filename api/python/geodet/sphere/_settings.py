"""From a caller's options to the settings of a transform."""

import functools
import operator
from collections.abc import Sequence
from typing import Any, Literal

from geodet._abi import c
from geodet._checks import choose, whole_number
from geodet._errors import ArgumentError
from geodet._ops.grids import as_grid, grid_of
from geodet._ops.modes import make_modes, modes_of
from geodet._ops.transforms import Settings

Layout = Literal["packed", "dense"]
Weights = Literal["default", "ring"]
ShortRings = Literal["fold", "drop"]

_GREATEST_SPIN = 32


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
) -> Settings:
    """The transform that a caller means, given the shape of its input."""
    if operation == "synthesis":
        grid = as_grid(given_grid)
        modes = modes_of(shape, lmax, mmax, layout)
        name, axes = "coefficients", len(modes.shape)
    else:
        grid = grid_of(shape, given_grid)
        lmax = grid.lmax if lmax is None else whole_number("lmax", lmax)
        fits = mmax is None and operation == "analysis"
        modes = make_modes(lmax, grid.mmax(lmax) if fits else mmax, layout)
        name, axes = "maps", len(grid.shape)
    if spin := check_spin(spin):
        expect_components(name, shape, axes, 2, f"spin {spin}")
    choose("weights", weights, c.WEIGHTS)
    choose("short_rings", short_rings, c.SHORT_RINGS)
    iterations = -1 if iterations is None else whole_number("iterations", iterations)
    options = bool(condon_shortley), weights, iterations, -1.0, backend, short_rings
    return Settings(operation, False, grid.key, spin, modes.lmax, modes.mmax, layout, *options)


_cached = functools.lru_cache(256, typed=True)(complete)


def remembered(*arguments: Any) -> Settings:
    """`complete`, which takes longer than a small transform."""
    try:
        return _cached(*arguments)
    except TypeError:  # a symbolic shape has no hash
        return complete(*arguments)

"""Which coefficients a set holds, and where."""

import math
import operator
from collections.abc import Sequence
from typing import NamedTuple

from geodet._abi import c
from geodet._checks import choose, whole_number
from geodet._errors import ArgumentError


class Modes(NamedTuple):
    lmax: int
    mmax: int
    layout: str

    @property
    def shape(self) -> tuple[int, ...]:
        if self.layout == "dense":
            return (self.lmax + 1, self.mmax + 1)
        return ((self.mmax + 1) * (2 * self.lmax + 2 - self.mmax) // 2,)


def phase_of(condon_shortley: bool) -> int:
    return c.PHASE["condon-shortley" if condon_shortley else "none"]


def make_modes(lmax: int, mmax: int | None, layout: str) -> Modes:
    choose("layout", layout, c.LAYOUT)
    lmax = whole_number("lmax", lmax)
    mmax = lmax if mmax is None else whole_number("mmax", mmax)
    if mmax > lmax:
        raise ArgumentError(f"mmax is {mmax}, expected 0 to lmax, which is {lmax}")
    if (lmax + 1) * (mmax + 1) >= 1 << 62:
        raise ArgumentError(f"lmax is {lmax} and mmax {mmax}, expected below 2^62 coefficients")
    return Modes(lmax, mmax, layout)


def modes_of(shape: Sequence[int], lmax: int | None, mmax: int | None, layout: str) -> Modes:
    """Of coefficients with this shape. What the caller leaves out is read from the shape."""
    axes = choose("layout", layout, c.LAYOUT) + 1
    own = tuple(map(operator.index, shape[-axes:]))
    if len(own) < axes or 0 in own:
        raise ArgumentError(f"coefficients have shape {tuple(shape)}, which holds no {layout} set")
    if layout == "dense":
        lmax = own[0] - 1 if lmax is None else lmax
        mmax = own[1] - 1 if mmax is None else mmax
    elif lmax is None and mmax is None:
        lmax = (math.isqrt(8 * own[0] + 1) - 3) // 2
    elif lmax is None and mmax is not None:
        mmax = whole_number("mmax", mmax)
        lmax = max(mmax, (2 * own[0] // (mmax + 1) + mmax - 2) // 2)
    assert lmax is not None
    modes = make_modes(lmax, mmax, layout)
    if modes.shape != own:
        raise ArgumentError(
            f"coefficients have shape {tuple(shape)}, but {layout} ones with lmax {modes.lmax} and "
            f"mmax {modes.mmax} end in {modes.shape}; give the right lmax, mmax and layout"
        )
    return modes


def coefficient_count(lmax: int, mmax: int | None = None) -> int:
    """Gives the length of one field's coefficients in the packed layout.

    Args:
        lmax: The highest degree.
        mmax: The highest order. By default it is `lmax`.
    """
    return make_modes(lmax, mmax, "packed").shape[0]


def coefficient_index(degree: int, order: int, lmax: int) -> int:
    """Gives the place of one coefficient in the packed layout.

    Args:
        degree: Its l.
        order: Its m.
        lmax: The highest degree of all the coefficients.
    """
    degree, order = whole_number("degree", degree), whole_number("order", order)
    lmax = whole_number("lmax", lmax)
    if not order <= degree <= lmax:
        raise ArgumentError(f"got l = {degree} and m = {order}, expected 0 <= m <= l <= {lmax}")
    return order * (2 * lmax + 1 - order) // 2 + degree

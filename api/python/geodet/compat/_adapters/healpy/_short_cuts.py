"""The calls of healpy's public functions that `geodet.compat.healpy` answers as healpy does."""

import functools
import inspect
import logging
import math
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from geodet.compat import healpy as ours
from geodet.compat._adapters.healpy._placement import on_best_device
from geodet.compat._redirect.replacing import Function, serving

Test = Callable[[Any], bool]
Refusals = tuple[type[Exception], ...]


def _rows_of(*dtypes: str) -> Test:
    """No subclass, since masks and units change what healpy does. One row in a list does too."""

    def is_array(value: Any, axes: int) -> bool:
        return type(value) is np.ndarray and value.ndim == axes and value.dtype.name in dtypes

    def test(value: Any) -> bool:
        if type(value) in (list, tuple):
            return len(value) > 1 and all(is_array(row, 1) for row in value)
        return is_array(value, 1) or (is_array(value, 2) and len(value) > 1)

    return test


def _is_count(value: Any) -> bool:
    return isinstance(value, int | np.integer) and bool(value >= 0)


def _is_angle(value: Any) -> bool:
    return isinstance(value, int | float) and 0 <= value < math.inf


def _is_flag(value: Any) -> bool:
    return isinstance(value, bool)


def _is_in_one_dtype(rows: Any) -> bool:
    return _MAPS(rows) and (type(rows) is np.ndarray or len({row.dtype for row in rows}) == 1)


_MAPS = _rows_of("float32", "float64")
_ANALYSIS: dict[str, Test] = {"lmax": _is_count, "iter": _is_count, "pol": _is_flag}
# What is not listed must have its default.
_PLAIN: dict[str, dict[str, Test]] = {
    "map2alm": {"maps": _MAPS, "mmax": _is_count, **_ANALYSIS},
    "anafast": {"map1": _MAPS, "map2": _MAPS, "alm": _is_flag, **_ANALYSIS},
    "smoothing": {"map_in": _MAPS, "fwhm": _is_angle, "sigma": _is_angle, **_ANALYSIS},
    "alm2map": {
        "alms": _rows_of("complex128"),
        "nside": _is_count,
        "lmax": _is_count,
        "pol": _is_flag,
        "inplace": _is_flag,
    },
    "alm2cl": {"alms1": _rows_of("complex128"), "alms2": _rows_of("complex128")},
    "reorder": {"map_in": _is_in_one_dtype, "r2n": _is_flag, "n2r": _is_flag},
}


class _NotPlain(Exception):
    pass


def _short_cut(healpy: ModuleType, name: str, refusals: Refusals) -> Function:
    theirs, function, tests = getattr(healpy, name), getattr(ours, name), _PLAIN[name]
    signature = inspect.signature(function)
    if name not in ("alm2cl", "reorder"):  # copying to a GPU would take longer than these
        function = on_best_device(function)

    def is_plain(key: str, value: Any) -> bool:
        default = signature.parameters[key].default
        if type(value) is type(default) and value == default:
            return key != "verbose"  # healpy warns of it
        return key in tests and tests[key](value)

    def attempt(*arguments: Any, **keywords: Any) -> Any:
        try:
            given = signature.bind(*arguments, **keywords).arguments
            if all(is_plain(*pair) for pair in given.items()):
                return function(*arguments, **keywords)
        except refusals:
            pass
        raise _NotPlain

    served = serving(f"healpy.{name}", attempt)

    @functools.wraps(theirs)
    def call(*arguments: Any, **keywords: Any) -> Any:
        if not logging.getLogger("healpy").isEnabledFor(logging.INFO):  # it logs each beam
            try:
                return served(*arguments, **keywords)
            except _NotPlain:
                pass
        return theirs(*arguments, **keywords)  # whose transforms are ours, and are counted

    return call


def short_cuts(healpy: ModuleType, refusals: Refusals) -> dict[Function, Function]:
    """For each of healpy's functions, the one that replaces it."""
    return {getattr(healpy, name): _short_cut(healpy, name, refusals) for name in _PLAIN}

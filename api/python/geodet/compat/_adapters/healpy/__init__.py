"""Replaces healpy's compiled transforms, so that its own Python still decides what a call means.

That Python also copies whole maps several times, which takes longer than a GPU's transform. So
plain calls, which leave it nothing to decide, take a short cut.
"""

import re
from types import ModuleType

from geodet._errors import ArgumentError, UnsupportedError
from geodet.compat._adapters.healpy import _compiled
from geodet.compat._adapters.healpy._placement import on_best_device
from geodet.compat._adapters.healpy._short_cuts import short_cuts
from geodet.compat._redirect.replacing import Function, leaving, rebind, serving

_OLDEST, _NEWEST = (1, 16), (1, 20)
# What is wrong with a call is for healpy to say, in the exceptions that its callers expect.
_REFUSALS = (ArgumentError, UnsupportedError, TypeError, ValueError)


def adapt(healpy: ModuleType) -> None:
    version = tuple(map(int, re.findall(r"\d+", getattr(healpy, "__version__", ""))[:2]))
    is_known = _OLDEST <= version <= _NEWEST
    tools = getattr(healpy, "_sphtools", None)
    library = getattr(healpy, "_healpy_sph_transform_lib", None)
    replacements = {}
    functions: list[tuple[object, str, Function]] = [
        (tools, "map2alm", _compiled.map2alm),
        (tools, "map2alm_spin_healpy", _compiled.map2alm_spin),
        (tools, "alm2map_spin_healpy", _compiled.alm2map_spin),
        (library, "_alm2map", _compiled.alm2map),
        (library, "_alm2map_der1", _compiled.alm2map_der1),
    ]
    for module, private, ours in functions:
        if theirs := getattr(module, private, None):
            name = f"healpy.{ours.__name__}"
            replacements[theirs] = (
                serving(name, on_best_device(ours), theirs, _REFUSALS)
                if is_known
                else leaving(name, theirs)
            )
    if is_known and replacements:
        replacements |= short_cuts(healpy, _REFUSALS)
    rebind(replacements)

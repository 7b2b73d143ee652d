"""Spectra of any framework's arrays."""

import math
import struct

from geodet._arrays import Array, Framework, working_dtype
from geodet._context import context_for
from geodet._errors import ArgumentError
from geodet._library import check, choose, declare, pack_call
from geodet.sphere._modes import LAYOUTS, Modes
from geodet.sphere._transform import REAL

_spectrum = declare("geodet_spectrum", "pppppp")
_OPTIONS = struct.Struct("Nqii")


def run(framework: Framework, modes: Modes, a: Array, b: Array, backend: str | None) -> Array:
    if tuple(b.shape) != tuple(a.shape):
        raise ArgumentError(f"b has shape {tuple(b.shape)}, expected {tuple(a.shape)} like a")
    if tuple(a.shape[-len(modes.shape) :]) != modes.shape:
        raise ArgumentError(
            f"a has shape {tuple(a.shape)}, expected one that ends in {modes.shape}"
        )
    dtype = working_dtype("a", framework.dtype(a), "complex")
    same = b is a
    a = framework.contiguous(a, dtype)
    b = a if same else framework.contiguous(b, working_dtype("b", framework.dtype(b), "complex"))
    batch = tuple(a.shape[: -len(modes.shape)])
    count = math.prod(batch)
    result = framework.empty((*batch, modes.lmax + 1), REAL[dtype], a)
    context = context_for(backend)
    check(
        _spectrum(
            context.handle,
            framework.describe(a, (count, *modes.shape)),
            framework.describe(b, (count, *modes.shape)),
            framework.describe(result, (count, modes.lmax + 1)),
            _OPTIONS.pack(_OPTIONS.size, modes.mmax, choose("layout", modes.layout, LAYOUTS), 0),
            pack_call(framework.stream(framework.device(a))),
        )
    )
    return result

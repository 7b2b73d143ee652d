"""SHTns' C library. Its Python module has neither batches nor float32."""

import contextlib
import ctypes
import functools
import math
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from ctypes import c_char_p, c_double, c_long, c_void_p

import numpy as np

from .contest import Array, Unsuited, threads, torch

# The values of its public flags.
_ORTHONORMAL = 0
_GAUSS_TUNED, _GAUSS_UNTUNED = 0, 4
_COLATITUDE_CONTIGUOUS = 1 << 8
_FLOAT32 = 1 << 18
_MAY_OVERWRITE_MAPS = 1 << 20

_NEGLIGIBLE_NEAR_POLES = 1e-14
_SPARE_ELEMENTS = 1024  # its vector loads may pass an array's end


@contextlib.contextmanager
def _printing_to_standard_error() -> Iterator[None]:
    """It prints as it plans, which would spoil --json."""
    sys.stdout.flush()
    output = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        ctypes.CDLL(None).fflush(None)
        os.dup2(output, 1)
        os.close(output)


class Plan:
    """For scalars and vectors on a Gauss grid, up to the degree that its rings allow."""

    def __init__(
        self, c: ctypes.CDLL, device: str, rings: int, longitudes: int, batch: int, bits: int
    ) -> None:
        self.c, self.device, self.lmax, self.bits = c, device, rings - 1, bits
        flags = _COLATITUDE_CONTIGUOUS | _MAY_OVERWRITE_MAPS | (_FLOAT32 if bits == 32 else 0)
        # Tuning chooses only among the host's kernels.
        flags |= _GAUSS_TUNED if device == "cpu" else _GAUSS_UNTUNED
        with _printing_to_standard_error():
            self.handle = c_void_p(c.shtns_create(self.lmax, self.lmax, 1, _ORTHONORMAL))
            c.shtns_set_many(self.handle, batch, c_long(0))
            c.shtns_set_grid(
                self.handle, flags, c_double(_NEGLIGIBLE_NEAR_POLES), rings, longitudes
            )
            if device == "cuda" and c.cushtns_init_gpu(self.handle) < 0:
                c.shtns_destroy(self.handle)
                raise RuntimeError("it could not start on the GPU")

    def zeros(self, shape: Sequence[int], kind: str) -> Array:
        """On the plan's device and in its precision. `kind` is "float" or "complex"."""
        dtype, count = f"{kind}{self.bits * (2 if kind == 'complex' else 1)}", math.prod(shape)
        length = count + _SPARE_ELEMENTS
        if self.device == "cuda":
            flat = torch().zeros(length, dtype=getattr(torch(), dtype), device=self.device)
            return flat[:count].reshape(shape)
        flat = np.zeros(length, dtype)
        start = -flat.ctypes.data % 64 // flat.itemsize  # as its vector instructions need
        return flat[start : start + count].reshape(shape)

    def bind(self, analyses: bool, maps: list[Array], sets: list[Array]) -> Callable[[], None]:
        """A call that only transforms. There is one array of each for a scalar, and two for a
        vector. Maps are `[batch, longitudes, rings]`, and an analysis overwrites them."""
        spectral = "SH" if len(maps) == 1 else "SHsphtor"
        name = f"spat_to_{spectral}" if analyses else f"{spectral}_to_spat"
        arrays = [*maps, *sets] if analyses else [*sets, *maps]
        if self.device == "cpu":
            call = functools.partial(
                self.c[name], self.handle, *(c_void_p(array.ctypes.data) for array in arrays)
            )
        else:
            function = self.c[f"cu_{name}{'_float' if self.bits == 32 else ''}"]
            pointers = (c_void_p(array.data_ptr()) for array in arrays)
            call = functools.partial(function, self.handle, *pointers, self.lmax)
        vars(call)["arrays"] = arrays  # which must outlive it
        return call


class Library:
    def __init__(self, c: ctypes.CDLL, device: str) -> None:
        self.c, self.device = c, device
        c.shtns_create.restype = c_void_p
        c.shtns_get_build_info.restype = c_char_p
        found = re.search(r"SHTns ([\d.]+)", c.shtns_get_build_info().decode())
        self.__version__ = found[1] if found else "unknown"
        c.shtns_use_threads(threads())
        self._latest: tuple[tuple[int, ...], Plan] | None = None

    def plan(self, rings: int, longitudes: int, batch: int, bits: int) -> Plan:
        """It lasts until one of another size is asked for, since each takes seconds to make."""
        # It ends the process at a size that it refuses.
        if rings < 32 or rings % 4 or longitudes < 2 * rings:
            raise Unsuited("it needs 32 or more rings, in fours, and twice as many longitudes")
        if bits == 32 and self.device == "cpu":
            raise Unsuited("it has float32 only on a GPU")
        sizes = rings, longitudes, batch, bits
        if self._latest and self._latest[0] != sizes:
            self.c.shtns_destroy(self._latest[1].handle)
            self._latest = None
        if not self._latest:
            self._latest = sizes, Plan(self.c, self.device, *sizes)
        return self._latest[1]


@functools.cache
def load(device: str) -> Library:
    """Raises OSError if the dynamic loader cannot find it."""
    name = "libshtns_cuda" if device == "cuda" else "libshtns"
    try:
        return Library(ctypes.CDLL(f"{name}_omp.so"), device)
    except OSError:
        return Library(ctypes.CDLL(f"{name}.so"), device)

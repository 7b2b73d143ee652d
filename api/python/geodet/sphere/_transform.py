"""A transform's arguments, and running it on any framework's arrays."""

import ctypes
import math
import operator
import struct
from collections.abc import Sequence
from typing import NamedTuple

from geodet._arrays import Array, Framework, working_dtype
from geodet._context import Context, context_for
from geodet._errors import ArgumentError
from geodet._library import DTYPES, HOST, address, check, choose, declare, pack_call, whole_number
from geodet._plans import cache
from geodet.sphere._grids import WEIGHTS, c_grid, nside_of
from geodet.sphere._modes import LAYOUTS, Modes, make_modes, modes_of

OPERATIONS = {"synthesis": 1, "adjoint": 2, "analysis": 3}
COMPLEX = {"float32": "complex64", "float64": "complex128"}
REAL = {"complex64": "float32", "complex128": "float64"}

_options_init = declare("geodet_sht_options_init", "pl", "")
_create = declare("geodet_sht_create", "ppippp")
_destroy = declare("geodet_sht_destroy", "p", "")
_describe = declare("geodet_sht_describe", "pp")
_workspace_bytes = declare("geodet_sht_workspace_bytes", "plpp")
_synthesis = declare("geodet_sht_synthesis", "pppp")
_adjoint = declare("geodet_sht_adjoint", "pppp")
_analysis = declare("geodet_sht_analysis", "ppppp")
_gradient = declare("geodet_sht_gradient", "pipppp")
_ANALYSIS_OPTIONS = struct.Struct("NqP")


class Transform(NamedTuple):
    """Complete and checked. The fields are also the arguments of the PyTorch operator."""

    operation: str
    gradient: bool
    nside: int
    lmax: int
    mmax: int
    layout: str
    condon_shortley: bool
    weights: str
    iterations: int
    backend: str | None

    @property
    def gives_maps(self) -> bool:
        return (self.operation == "synthesis") != self.gradient

    def item_shapes(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Of the input and of the output, after the batch."""
        pixels = (12 * self.nside * self.nside,)
        modes = Modes(self.lmax, self.mmax, self.layout).shape
        return (modes, pixels) if self.gives_maps else (pixels, modes)

    def dtypes(self, given: str) -> tuple[str, str]:
        """That the input is computed in, and that of the output."""
        if self.gives_maps:
            dtype = working_dtype("coefficients", given, "complex")
            return dtype, REAL[dtype]
        dtype = working_dtype("maps", given, "real")
        return dtype, COMPLEX[dtype]


def complete(
    shape: Sequence[int],
    operation: str,
    nside: int | None,
    lmax: int | None,
    mmax: int | None,
    layout: str,
    condon_shortley: bool,
    weights: str,
    iterations: int,
    backend: str | None,
) -> Transform:
    """The transform that a caller means, given the shape of its input."""
    if operation == "synthesis" and nside is None:
        raise ArgumentError("grid is None, expected a grid or an nside")
    if nside is not None:
        nside = whole_number("nside", nside, 1)
    if operation == "synthesis":
        assert nside is not None
        modes = modes_of(shape, lmax, mmax, layout)
    else:
        pixels = operator.index(shape[-1]) if shape else 1
        nside = nside or nside_of(pixels)
        if pixels != 12 * nside * nside:
            raise ArgumentError(f"a map has {pixels} pixels, but nside {nside} has {12 * nside**2}")
        modes = make_modes(3 * nside - 1 if lmax is None else lmax, mmax, layout)
    choose("weights", weights, WEIGHTS)
    iterations = whole_number("iterations", iterations)
    return Transform(
        operation, False, nside, *modes, bool(condon_shortley), weights, iterations, backend
    )


class _Options(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_size_t),
        ("lmax", ctypes.c_int64),
        ("mmax", ctypes.c_int64),
        ("spin", ctypes.c_int32),
        ("precision", ctypes.c_int32),
        ("layout", ctypes.c_int32),
        ("weights", ctypes.c_int32),
        ("table_bytes", ctypes.c_int64),
        ("phase", ctypes.c_int32),
        ("reserved", ctypes.c_int32),
    )


class _Info(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_size_t),
        ("backend", ctypes.c_char_p),
        *(
            (name, ctypes.c_int64)
            for name in ("device", "lmax", "mmax", "pixels", "coefficients", "plan_bytes")
        ),
    )


class _Plan:
    def __init__(
        self, context: Context, it: Transform, precision: str, device: int, stream: int
    ) -> None:
        options = _Options()
        _options_init(ctypes.byref(options), ctypes.sizeof(options))
        options.lmax = it.lmax
        options.mmax = it.mmax
        options.precision = DTYPES[precision]
        options.layout = choose("layout", it.layout, LAYOUTS)
        options.weights = choose("weights", it.weights, WEIGHTS)
        options.phase = 0 if it.condon_shortley else 1
        self.handle = ctypes.c_void_p()
        self._destroy = _destroy  # the module may be gone when this is
        with c_grid(it.nside) as grid:
            call = pack_call(stream)
            check(
                _create(
                    context.handle,
                    grid,
                    device,
                    ctypes.byref(options),
                    call,
                    ctypes.byref(self.handle),
                )
            )
        info = _Info(ctypes.sizeof(_Info))
        check(_describe(self.handle, ctypes.byref(info)))
        self.bytes: int = info.plan_bytes

    def __del__(self) -> None:
        if hasattr(self, "_destroy"):
            self._destroy(self.handle)

    def workspace_bytes(self, batch: int, options: bytes) -> int:
        size = ctypes.c_int64()
        check(_workspace_bytes(self.handle, batch, options, ctypes.byref(size)))
        return size.value


def _flat_mask_shape(mask: Sequence[int], batch: tuple[int, ...], pixels: int) -> tuple[int, ...]:
    if tuple(mask) == (pixels,):
        return (pixels,)
    if tuple(mask) == (*batch, pixels):
        return (math.prod(batch), pixels)
    raise ArgumentError(f"mask has shape {tuple(mask)}, expected {(pixels,)} or {(*batch, pixels)}")


def run(framework: Framework, it: Transform, source: Array, mask: Array) -> Array:
    source_dtype, result_dtype = it.dtypes(framework.dtype(source))
    source_item, result_item = it.item_shapes()
    shape = tuple(source.shape)
    batch = shape[: -len(source_item)]
    if batch + source_item != shape:
        raise ArgumentError(f"the input has shape {shape}, expected one that ends in {source_item}")
    count = math.prod(batch)
    device = framework.device(source)
    described_mask = None
    if mask is not None:
        mask_shape = _flat_mask_shape(mask.shape, batch, 12 * it.nside * it.nside)
        mask = framework.contiguous(mask, working_dtype("mask", framework.dtype(mask), "bool"))
        described_mask = framework.describe(mask, mask_shape)
    options = _ANALYSIS_OPTIONS.pack(
        _ANALYSIS_OPTIONS.size, it.iterations, address(described_mask) if described_mask else 0
    )

    context = context_for(it.backend)
    stream = framework.stream(device)
    precision = result_dtype if it.gives_maps else source_dtype
    plan = cache.get(
        device,
        (context, precision, it.nside, it.lmax, it.mmax, it.layout, it.condon_shortley, it.weights),
        lambda: _Plan(context, it, precision, device, stream),
        framework.is_capturing(device),
    )
    size = plan.workspace_bytes(count, options)  # also refuses a batch that cannot fit
    source = framework.contiguous(source, source_dtype)
    result = framework.empty(batch + result_item, result_dtype, source)
    if device == HOST or size == 0:
        call = pack_call(stream)
    else:
        workspace = framework.empty((size,), "uint8", source)
        call = pack_call(stream, framework.pointer(workspace), size)

    arrays = (
        framework.describe(source, (count, *source_item)),
        framework.describe(result, (count, *result_item)),
    )
    operation = choose("operation", it.operation, OPERATIONS)
    if it.gradient:
        given = options if it.operation == "analysis" else None
        check(_gradient(plan.handle, operation, *arrays, given, call))
    elif it.operation == "analysis":
        check(_analysis(plan.handle, *arrays, options, call))
    else:
        check((_synthesis if it.gives_maps else _adjoint)(plan.handle, *arrays, call))
    return result

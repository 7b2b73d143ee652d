"""A transform's arguments, and running it on any framework's arrays."""

import ctypes
import functools
import math
import operator
import struct
from collections.abc import Callable, Sequence
from typing import NamedTuple

from geodet._arrays import Array, Framework, working_dtype
from geodet._context import Context, context_for
from geodet._errors import ArgumentError
from geodet._library import (
    DTYPES,
    HOST,
    address,
    array_packer,
    check,
    choose,
    declare,
    pack_call,
    whole_number,
)
from geodet._plans import cache
from geodet.sphere._grids import WEIGHTS, c_grid, nside_of
from geodet.sphere._modes import LAYOUTS, Modes, make_modes, modes_of

OPERATIONS = {"synthesis": 1, "adjoint": 2, "analysis": 3}
COMPLEX = {"float32": "complex64", "float64": "complex128"}
REAL = {"complex64": "float32", "complex128": "float64"}

_options_init = declare("geodet_sht_options_init", "pl", "")
_create = declare("geodet_sht_create", "ppippp")
_create_spread = declare("geodet_sht_create_spread", "pppippp")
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

    def item_shapes(
        self, share: tuple[int, tuple[int, ...]] | None = None
    ) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Of the input and of the output, after the batch."""
        pixels, modes = share or (
            12 * self.nside**2,
            Modes(self.lmax, self.mmax, self.layout).shape,
        )
        return (modes, (pixels,)) if self.gives_maps else ((pixels,), modes)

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


def c_options(it: Transform, precision: str) -> _Options:
    options = _Options()
    _options_init(ctypes.byref(options), ctypes.sizeof(options))
    options.lmax = it.lmax
    options.mmax = it.mmax
    options.precision = DTYPES[precision]
    options.layout = choose("layout", it.layout, LAYOUTS)
    options.weights = choose("weights", it.weights, WEIGHTS)
    options.phase = 0 if it.condon_shortley else 1
    return options


class Plan:
    """Spread over the ranks of `comm`, if there is one."""

    def __init__(
        self,
        context: Context,
        it: Transform,
        precision: str,
        device: int,
        stream: int,
        comm: ctypes.c_void_p | None = None,
    ) -> None:
        self.handle = ctypes.c_void_p()
        self._destroy = _destroy  # the module may be gone when this is
        options = ctypes.byref(c_options(it, precision))
        with c_grid(it.nside) as grid:
            rest = grid, device, options, pack_call(stream), ctypes.byref(self.handle)
            check(
                _create_spread(context.handle, comm, *rest)
                if comm
                else _create(context.handle, *rest)
            )
        info = _Info(ctypes.sizeof(_Info))
        check(_describe(self.handle, ctypes.byref(info)))
        self.bytes: int = info.plan_bytes
        self._latest_workspace = ((-1, 0, False), 0)

    def __del__(self) -> None:
        if hasattr(self, "_destroy"):
            self._destroy(self.handle)

    def workspace_bytes(self, work: tuple[int, int, bool], options: bytes) -> int:
        """`work` is the batch, and what matters of the options."""
        latest = self._latest_workspace
        if latest[0] != work:
            size = ctypes.c_int64()
            check(_workspace_bytes(self.handle, work[0], options, ctypes.byref(size)))
            self._latest_workspace = latest = (work, size.value)
        return latest[1]


def _flat_mask_shape(mask: Sequence[int], batch: tuple[int, ...], pixels: int) -> tuple[int, ...]:
    if tuple(mask) == (pixels,):
        return (pixels,)
    if tuple(mask) == (*batch, pixels):
        return (math.prod(batch), pixels)
    raise ArgumentError(f"mask has shape {tuple(mask)}, expected {(pixels,)} or {(*batch, pixels)}")


class Recipe:
    """All of a call that follows from its settings and shapes, so that a repeat costs little."""

    def __init__(
        self,
        it: Transform,
        shape: tuple[int, ...],
        dtype: str,
        device: int,
        share: tuple[int, tuple[int, ...]] | None = None,
    ) -> None:
        """`share` is a rank's pixels and shape of coefficients, if it has only some."""
        self.device = device
        self.source_dtype, self.result_dtype = it.dtypes(dtype)
        source_item, result_item = it.item_shapes(share)
        self.pixels = (result_item if it.gives_maps else source_item)[0]
        self.batch = tuple(shape[: -len(source_item)])
        if self.batch + source_item != shape:
            raise ArgumentError(
                f"the input has shape {tuple(shape)}, expected it to end in {source_item}"
            )
        self.count = math.prod(self.batch)
        self.result_shape = self.batch + result_item
        self.source = array_packer(self.source_dtype, device, (self.count, *source_item))
        self.result = array_packer(self.result_dtype, device, (self.count, *result_item))
        self.precision = self.result_dtype if it.gives_maps else self.source_dtype
        self.operation = choose("operation", it.operation, OPERATIONS)
        self.unmasked = _ANALYSIS_OPTIONS.pack(_ANALYSIS_OPTIONS.size, it.iterations, 0)
        self.plan_key = (
            self.precision,
            it.nside,
            it.lmax,
            it.mmax,
            it.layout,
            it.condon_shortley,
            it.weights,
        )


_recipe = functools.lru_cache(256)(Recipe)


def prepare(
    framework: Framework,
    it: Transform,
    recipe: Recipe,
    plan: Plan,
    source: Array,
    mask: Array,
    stream: int,
) -> Callable[[], Array]:
    """Does all that can fail before the C call, and gives a function that makes it."""
    options = recipe.unmasked
    described = None
    if mask is not None:
        mask_shape = _flat_mask_shape(mask.shape, recipe.batch, recipe.pixels)
        mask = framework.contiguous(mask, working_dtype("mask", framework.dtype(mask), "bool"))
        described = framework.describe(mask, mask_shape)
        options = _ANALYSIS_OPTIONS.pack(_ANALYSIS_OPTIONS.size, it.iterations, address(described))
    # This also refuses a batch that cannot fit.
    size = plan.workspace_bytes((recipe.count, it.iterations, mask is None), options)
    source = framework.contiguous(source, recipe.source_dtype)
    result = framework.empty(recipe.result_shape, recipe.result_dtype, source)
    workspace = (
        None if recipe.device == HOST or size == 0 else framework.empty((size,), "uint8", source)
    )

    def launch(_alive: object = (mask, described)) -> Array:
        call = (
            pack_call(stream)
            if workspace is None
            else pack_call(stream, framework.pointer(workspace), size)
        )
        read = recipe.source(framework.pointer(source))
        written = recipe.result(framework.pointer(result))
        if it.gradient:
            given = options if it.operation == "analysis" else None
            check(_gradient(plan.handle, recipe.operation, read, written, given, call))
        elif it.operation == "analysis":
            check(_analysis(plan.handle, read, written, options, call))
        else:
            check((_synthesis if it.gives_maps else _adjoint)(plan.handle, read, written, call))
        return result

    return launch


def run(framework: Framework, it: Transform, source: Array, mask: Array) -> Array:
    device = framework.device(source)
    recipe = _recipe(it, source.shape, framework.dtype(source), device)
    context = context_for(it.backend)
    stream = framework.stream(device)
    plan = cache.get(
        device,
        (context, recipe.plan_key),
        lambda: Plan(context, it, recipe.precision, device, stream),
        stream != 0 and framework.is_capturing(device),  # the default stream cannot be captured
    )
    return prepare(framework, it, recipe, plan, source, mask, stream)()

"""Running a transform on any framework's arrays."""

import ctypes
import functools
import math
import struct
from collections.abc import Callable, Sequence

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
)
from geodet._plans import cache
from geodet.sphere._grids import WEIGHTS, as_grid, c_grid
from geodet.sphere._modes import LAYOUTS, Modes
from geodet.sphere._settings import SHORT_RINGS, Shape, Transform

OPERATIONS = {"synthesis": 1, "adjoint": 2, "analysis": 3}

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
        ("short_rings", ctypes.c_int64),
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
    options.spin = it.spin
    options.precision = DTYPES[precision]
    options.layout = choose("layout", it.layout, LAYOUTS)
    options.weights = choose("weights", it.weights, WEIGHTS)
    options.phase = 0 if it.condon_shortley else 1
    options.short_rings = choose("short_rings", it.short_rings, SHORT_RINGS)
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
        with c_grid(it.grid) as grid:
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


class Recipe:
    """All of a call that follows from its settings and shapes, so that a repeat costs little."""

    def __init__(
        self,
        it: Transform,
        shape: Shape,
        dtype: str,
        device: int,
        share: tuple[Shape, Shape] | None = None,
    ) -> None:
        """`share` is a rank's shape of a map and of a set, if it has only some of each."""
        self.device = device
        self.source_dtype, self.result_dtype = it.dtypes(dtype)
        source_item, result_item = it.item_shapes(share)
        self.batch = tuple(shape[: -len(source_item)])
        if self.batch + source_item != shape:
            raise ArgumentError(
                f"the input has shape {tuple(shape)}, expected it to end in {source_item}"
            )
        self.result_shape = self.batch + result_item
        self.maps_shape = self.result_shape if it.gives_maps else tuple(shape)
        self.grid_shape, set_shape = share or (
            as_grid(it.grid).shape,
            Modes(it.lmax, it.mmax, it.layout).shape,
        )
        # The library has few axes, and a map is one of them.
        fields = (math.prod(self.batch), 2) if it.spin else (math.prod(self.batch),)
        self.count = math.prod(fields)
        self.flat_maps = (*fields, math.prod(self.grid_shape))
        flat = self.flat_maps, (*fields, *set_shape)
        self.source = array_packer(self.source_dtype, device, flat[it.gives_maps])
        self.result = array_packer(self.result_dtype, device, flat[not it.gives_maps])
        self.precision = self.result_dtype if it.gives_maps else self.source_dtype
        self.operation = choose("operation", it.operation, OPERATIONS)
        self.unmasked = _ANALYSIS_OPTIONS.pack(_ANALYSIS_OPTIONS.size, it.iterations, 0)
        fixed = it.grid, it.spin, it.lmax, it.mmax, it.layout, it.condon_shortley, it.weights
        self.plan_key = f"{self.precision} {fixed} {it.short_rings}"  # a string keeps its hash

    def read_mask(self, framework: Framework, mask: Array) -> tuple[Array, bytes]:
        """Gives an array that must outlive the call, and its descriptor."""
        expect_mask(mask.shape, self.grid_shape, self.maps_shape)
        flat = self.flat_maps[-1:] if tuple(mask.shape) == self.grid_shape else self.flat_maps
        mask = framework.contiguous(mask, working_dtype("mask", framework.dtype(mask), "bool"))
        return mask, framework.describe(mask, flat)


def expect_mask(mask: Sequence[int], grid: Shape, maps: Sequence[int]) -> None:
    if tuple(mask) not in (grid, tuple(maps)):
        raise ArgumentError(f"mask has shape {tuple(mask)}, expected {grid} or {tuple(maps)}")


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
        mask, described = recipe.read_mask(framework, mask)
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
            function = _adjoint if it.operation == "adjoint" else _synthesis
            check(function(plan.handle, read, written, call))
        return result

    return launch


def look_up(framework: Framework, it: Transform, source: Array) -> tuple[Recipe, Plan, int]:
    """The recipe, the plan and the stream."""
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
    return recipe, plan, stream


def run(framework: Framework, source: Array, mask: Array, it: Transform) -> Array:
    recipe, plan, stream = look_up(framework, it, source)
    return prepare(framework, it, recipe, plan, source, mask, stream)()

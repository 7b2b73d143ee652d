"""Synthesis, its adjoint, analysis and least squares."""

import ctypes
import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from geodet._abi import c
from geodet._abi.contexts import context_for
from geodet._abi.loader import Handle
from geodet._abi.plans import cache
from geodet._checks import choose
from geodet._errors import ArgumentError
from geodet._ops.call import Call, copy_descriptor, descriptor, host_descriptor, pointer_to
from geodet._ops.dtypes import COMPLEX, REAL, working_dtype
from geodet._ops.framework import Array, Framework, Shape
from geodet._ops.grids import as_grid, c_grid
from geodet._ops.modes import Modes, phase_of
from geodet._ops.operation import Axes, Linear, Results, batch_expanded, batch_first


class Settings(NamedTuple):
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

    @property
    def whole(self) -> tuple[Shape, Shape]:
        """The shapes of a map and of a set."""
        return as_grid(self.grid).shape, Modes(self.lmax, self.mmax, self.layout).shape

    def item_shapes(self, share: tuple[Shape, Shape] | None = None) -> tuple[Shape, Shape]:
        """Of one field of the input and of the output. `share` is a rank's map and set."""
        maps, sets = share or self.whole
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

    def plan_options(self, precision: str) -> c.ShtOptions:
        return c.ShtOptions.new(
            lmax=self.lmax,
            mmax=self.mmax,
            spin=self.spin,
            precision=c.DTYPE[precision],
            layout=choose("layout", self.layout, c.LAYOUT),
            weights=choose("weights", self.weights, c.WEIGHTS),
            phase=phase_of(self.condon_shortley),
            short_rings=choose("short_rings", self.short_rings, c.SHORT_RINGS),
        )


class Plan(Handle):
    """Spread over the ranks of `comm`, if there is one."""

    def __init__(self, call: Call, settings: Settings, precision: str, comm: Any = None) -> None:
        create, ranks = (c.sht_create_spread, [comm]) if comm else (c.sht_create, [])
        problem = c_grid(settings.grid), call.device, settings.plan_options(precision)
        context = context_for(settings.backend)
        super().__init__(create, c.sht_destroy, context, *ranks, *problem, call.options())
        info = c.ShtInfo.new()
        c.sht_describe(self, info)
        self.bytes: int = info.plan_bytes
        self._latest_workspace = ((-1, 0, False), 0)

    def workspace_bytes(self, work: tuple[int, int, bool], options: c.AnalysisOptions) -> int:
        """`work` is the batch, and what matters of the options."""
        latest = self._latest_workspace
        if latest[0] != work:
            size = ctypes.c_int64()
            c.sht_workspace_bytes(self, work[0], options, size)
            self._latest_workspace = latest = (work, size.value)
        return latest[1]


def expect_mask(mask: Sequence[int], grid: Shape, maps: Sequence[int]) -> None:
    if tuple(mask) not in (grid, tuple(maps)):
        raise ArgumentError(f"mask has shape {tuple(mask)}, expected {grid} or {tuple(maps)}")


class Recipe:
    """All of a call that follows from its settings and shapes, so that a repeat costs little."""

    def __init__(
        self,
        settings: Settings,
        shape: Shape,
        dtype: str,
        device: int,
        share: tuple[Shape, Shape] | None = None,
    ) -> None:
        self.settings, gives_maps = settings, settings.gives_maps
        self.source_dtype, self.result_dtype = settings.dtypes(dtype)
        self.precision = self.result_dtype if gives_maps else self.source_dtype
        source_item, result_item = settings.item_shapes(share)
        self.batch = tuple(shape[: -len(source_item)])
        if self.batch + source_item != shape:
            raise ArgumentError(
                f"the input has shape {tuple(shape)}, expected it to end in {source_item}"
            )
        self.result_shape = self.batch + result_item
        self.maps_shape = self.result_shape if gives_maps else tuple(shape)
        self.grid_shape, set_shape = share or settings.whole
        # The library has few axes, and a map is one of them.
        fields = (math.prod(self.batch), 2) if settings.spin else (math.prod(self.batch),)
        self.count = math.prod(fields)
        self.flat_maps = (*fields, math.prod(self.grid_shape))
        flat = self.flat_maps, (*fields, *set_shape)
        self._source = bytes(descriptor(0, self.source_dtype, device, flat[gives_maps]))
        self._result = bytes(descriptor(0, self.result_dtype, device, flat[not gives_maps]))
        kinds = {name: c.OPERATION[name] for name in ("synthesis", "adjoint", "analysis")}
        self._kind = choose("operation", settings.operation, kinds)
        self.function = getattr(
            c, "sht_gradient" if settings.gradient else f"sht_{settings.operation}"
        )
        self._unmasked = c.AnalysisOptions.new(iterations=settings.iterations)
        of_any_call = {"operation": "", "gradient": False, "iterations": 0, "tolerance": 0.0}
        # A string keeps its hash.
        self._plan_key = f"{self.precision} {settings._replace(**of_any_call)}"  # type: ignore[arg-type]

    def plan(self, call: Call) -> Plan:
        key = context_for(self.settings.backend), self._plan_key
        capturing = call.is_captured()
        plan: Plan | None = None if capturing else cache.newest(call.device, key)
        return plan or cache.get(
            call.device, key, lambda: Plan(call, self.settings, self.precision), capturing
        )

    def mask(self, call: Call, mask: Array) -> Any:
        """For a struct of options."""
        if mask is None:
            return None
        expect_mask(mask.shape, self.grid_shape, self.maps_shape)
        working_dtype("mask", call.framework.dtype(mask), "bool")
        flat = self.flat_maps[-1:] if tuple(mask.shape) == self.grid_shape else self.flat_maps
        return pointer_to(call.array("mask", mask, flat))

    def operands(self, framework: Framework, source: Array) -> tuple[Array, c.Array, c.Array]:
        """The result, and the descriptors of the input and of that."""
        read, written = copy_descriptor(self._source), copy_descriptor(self._result)
        read.owner = source = framework.contiguous(source, self.source_dtype)
        result = framework.empty(self.result_shape, self.result_dtype, source)
        read.data, written.data = framework.pointer(source), framework.pointer(result)
        return result, read, written

    def prepare(self, call: Call, plan: Plan, mask: Array) -> tuple[Array, tuple[Any, ...]]:
        """Does all that can fail before the C call. Gives the result, and its arguments."""
        settings, options = self.settings, self._unmasked
        if mask is not None:
            options = c.AnalysisOptions.new(
                iterations=settings.iterations, mask=self.mask(call, mask)
            )
        # This also refuses a batch that cannot fit.
        size = plan.workspace_bytes((self.count, settings.iterations, mask is None), options)
        result, read, written = self.operands(call.framework, call.like)
        last, analyses = call.options(size), settings.operation == "analysis"
        if settings.gradient:
            return result, (plan, self._kind, read, written, options if analyses else None, last)
        return result, (plan, read, written, options, last) if analyses else (
            plan,
            read,
            written,
            last,
        )


_recipe = functools.lru_cache(256)(Recipe)


class Transform(Linear):
    name = "sphere_transform"
    arrays = ("source", "mask?")
    settings = Settings
    keeps = ("mask",)

    def results(self, framework: Framework, source: Array, _: Array, settings: Settings) -> Results:
        source_item, result_item = settings.item_shapes()
        shape = (*source.shape[: -len(source_item)], *result_item)
        return [(shape, settings.dtypes(framework.dtype(source))[1])]

    def compute(self, framework: Framework, source: Array, mask: Array, settings: Settings) -> Any:
        """Small transforms wait on Python, so all that can be is remembered."""
        call = Call(framework, source)
        recipe = _recipe(settings, source.shape, framework.dtype(source), call.device)
        result, arguments = recipe.prepare(call, recipe.plan(call), mask)
        recipe.function(*arguments)
        return result

    def transposed(self, settings: Settings) -> Settings:
        return Settings(settings.operation, not settings.gradient, *settings[2:])

    def sharing_a_batch(self, source: Array, mask: Array, settings: Settings) -> tuple[str, ...]:
        if source.ndim <= len(settings.item_shapes()[0]):
            return ()
        return self.names[: 1 if mask is None or mask.ndim == len(settings.whole[0]) else 2]

    def batch(
        self, framework: Framework, size: int, axes: Axes, source: Array, mask: Array, settings: Any
    ) -> Any:
        source = batch_first(framework, source, axes[0], size)
        if mask is not None and (axes[1] is not None or mask.ndim > len(settings.whole[0])):
            items = settings.item_shapes()
            maps = (*source.shape[: -len(items[0])], *items[settings.gives_maps])
            mask = batch_expanded(framework, mask, axes[1], maps)
        return self(framework, source, mask, settings), 0


class LeastSquares(Transform):
    """The exact solution is linear in the map too."""

    name = "sphere_least_squares"
    outputs = ("result", "residuals", "iterations")
    waits = True

    def results(self, framework: Framework, source: Array, _: Array, settings: Settings) -> Results:
        fields = source.shape[: -len(settings.item_shapes()[0])]
        return (
            *super().results(framework, source, _, settings),
            (fields, "float64"),
            (fields, "int64"),
        )

    def compute(self, framework: Framework, source: Array, mask: Array, settings: Settings) -> Any:
        call = Call(framework, source)
        recipe = _recipe(settings, source.shape, framework.dtype(source), call.device)
        reports = np.zeros(recipe.batch, np.float64), np.zeros(recipe.batch, np.int64)
        residuals, used = (pointer_to(host_descriptor(part, (part.size,))) for part in reports)
        options = c.LeastSquaresOptions.new(
            iterations=settings.iterations,
            tolerance=settings.tolerance,
            mask=recipe.mask(call, mask),
            residuals=None if settings.gradient else residuals,
            iterations_used=used,
        )
        solve = c.sht_least_squares_gradient if settings.gradient else c.sht_least_squares
        plan = recipe.plan(call)
        result, read, written = recipe.operands(framework, source)
        solve(plan, read, written, options, call.options())
        return result, *(framework.upload(part, source) for part in reports)


TRANSFORM, LEAST_SQUARES = Transform(), LeastSquares()

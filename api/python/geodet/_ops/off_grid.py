"""Fields at any directions, and rotations. A derivative by an angle is the same operation."""

import ctypes
import math
from typing import Any, ClassVar, NamedTuple

from geodet._abi import c
from geodet._abi.contexts import context_for
from geodet._abi.loader import Handle
from geodet._abi.plans import cache
from geodet._checks import choose
from geodet._errors import ArgumentError
from geodet._ops.call import Call, pointer_to
from geodet._ops.dtypes import COMPLEX, FLOAT32_PI, REAL, working_dtype
from geodet._ops.framework import Array, Framework, Shape
from geodet._ops.modes import Modes, phase_of
from geodet._ops.operation import Axes, Gradients, Operation, Results, Saved, batch_first


class Evaluating(NamedTuple):
    adjoint: bool
    gradient: bool
    spin: int
    lmax: int
    mmax: int
    layout: str
    condon_shortley: bool
    tolerance: float  # -1 is the contract
    backend: str | None
    by_colatitude: int = 0
    by_longitude: int = 0

    @property
    def gives_values(self) -> bool:
        return self.adjoint == self.gradient

    @property
    def set_shape(self) -> Shape:
        return Modes(self.lmax, self.mmax, self.layout).shape

    def transposed(self) -> "Evaluating":
        return self._replace(gradient=not self.gradient)

    def differentiated(self) -> tuple["Evaluating", "Evaluating"]:
        return (
            self._replace(by_colatitude=self.by_colatitude + 1),
            self._replace(by_longitude=self.by_longitude + 1),
        )


class Evaluator(Handle):
    def __init__(self, call: Call, settings: Evaluating, precision: str) -> None:
        options = c.ShtOptions.new(
            lmax=settings.lmax,
            mmax=settings.mmax,
            spin=settings.spin,
            precision=c.DTYPE[precision],
            layout=choose("layout", settings.layout, c.LAYOUT),
            phase=phase_of(settings.condon_shortley),
        )
        problem = context_for(settings.backend), call.device, options, settings.tolerance
        super().__init__(c.evaluator_create, c.evaluator_destroy, *problem, call.options())
        info = c.ShtInfo.new()
        c.evaluator_describe(self, info)
        self.bytes: int = info.plan_bytes


def _evaluator(call: Call, settings: Evaluating, precision: str) -> Evaluator:
    band = settings._replace(adjoint=False, gradient=False, by_colatitude=0, by_longitude=0)
    key = context_for(settings.backend), precision, band
    return cache.get(
        call.device, key, lambda: Evaluator(call, settings, precision), call.is_captured()
    )


def _where_directed(framework: Framework, angles: Array, values: Array) -> Array:
    """0 where there is no direction, so that a NaN there reaches no other derivative."""
    xp, theta = framework.xp, angles[:, 0]
    exists = (theta >= 0) & (theta <= FLOAT32_PI) & xp.isfinite(angles[:, 1])
    return xp.where(exists, values, 0)


class Evaluate(Operation):
    """Between sets `[..., *set]` and values `[..., directions]`, with angles `[directions, 2]`."""

    name = "sphere_evaluate"
    arrays = keeps = ("source", "angles")
    keeps_only_for: ClassVar[dict[str, str]] = {"source": "angles"}
    settings = Evaluating

    def results(
        self, framework: Framework, source: Array, angles: Array, settings: Evaluating
    ) -> Results:
        dtype, sets = framework.dtype(source), settings.set_shape
        if settings.gives_values:
            shape = (*source.shape[: -len(sets)], angles.shape[0])
            return [(shape, REAL[working_dtype("coefficients", dtype, "complex")])]
        return [((*source.shape[:-1], *sets), COMPLEX[working_dtype("values", dtype, "real")])]

    def launch(
        self, call: Call, result: Array, source: Array, angles: Array, settings: Evaluating
    ) -> None:
        values, sets = (result, source) if settings.gives_values else (source, result)
        *batch, directions = values.shape
        if tuple(sets.shape) != (*batch, *settings.set_shape):
            raise ArgumentError(
                f"coefficients have shape {tuple(sets.shape)}, expected them to end in "
                f"{settings.set_shape}"
            )
        plan = _evaluator(call, settings, call.framework.dtype(values))
        size = ctypes.c_int64()
        c.evaluator_workspace_bytes(plan, math.prod(batch), directions, size)
        # The library has few axes.
        fields = (math.prod(batch[:-1]), *batch[-1:])
        arrays = (
            call.array("coefficients", sets, (*fields, *settings.set_shape)),
            call.array("angles", angles),
            call.array("values", values, (*fields, directions)),
        )
        arguments = (
            *(arrays if settings.gives_values else arrays[::-1]),
            c.EvaluationOptions.new(
                by_colatitude=settings.by_colatitude, by_longitude=settings.by_longitude
            ),
            call.options(size.value),
        )
        if settings.gradient:
            kind = c.OPERATION["adjoint" if settings.adjoint else "synthesis"]
            c.evaluate_gradient(plan, kind, *arguments)
        else:
            (c.evaluate_adjoint if settings.adjoint else c.evaluate)(plan, *arguments)

    def sharing_a_batch(self, source: Array, _: Array, settings: Evaluating) -> tuple[str, ...]:
        item = len(settings.set_shape) if settings.gives_values else 1
        return self.names[: source.ndim > item + bool(settings.spin)]

    def _slopes(
        self, framework: Framework, sets: Array, saved: Saved, settings: Any
    ) -> list[Array]:
        return [
            _where_directed(framework, saved.angles, self(framework, sets, saved.angles, each))
            for each in settings.differentiated()
        ]

    def backward(self, framework: Framework, saved: Saved, gradient: Array) -> Gradients:
        settings, gradients = saved.settings, {}
        if "source" in saved.needed:
            gradients["source"] = self(framework, gradient, saved.angles, settings.transposed())
        if "angles" in saved.needed:
            if settings.gives_values:
                slopes, values = self._slopes(framework, saved.source, saved, settings), gradient
            else:
                slopes = self._slopes(framework, gradient, saved, settings.transposed())
                values = saved.source
            values = _where_directed(framework, saved.angles, values)
            products = framework.xp.stack([values * slope for slope in slopes], -1)
            rows = products.reshape((math.prod(values.shape[:-1]), *saved.angles.shape))
            gradients["angles"] = framework.converted(rows.sum(0), framework.dtype(saved.angles))
        return gradients

    def jvp(self, framework: Framework, saved: Saved, source: Array, angles: Array) -> Array:
        settings = saved.settings
        change = self(framework, source, saved.angles, settings)
        if saved.source is None:
            return change
        moves = framework.converted(angles, framework.dtype(saved.source.real))
        if settings.gives_values:
            down, east = self._slopes(framework, saved.source, saved, settings)
            return change + down * moves[:, 0] + east * moves[:, 1]
        values = _where_directed(framework, saved.angles, saved.source)
        for axis, each in enumerate(settings.differentiated()):
            change = change + self(framework, values * moves[:, axis], saved.angles, each)
        return change

    def batch(
        self,
        framework: Framework,
        size: int,
        axes: Axes,
        source: Array,
        angles: Array,
        settings: Any,
    ) -> Any:
        if axes[1] is None:
            return self(
                framework, batch_first(framework, source, axes[0], size), angles, settings
            ), 0
        if axes[0] is not None or not settings.gives_values:
            return super().batch(framework, size, axes, source, angles, settings)
        angles = framework.moveaxis(angles, axes[1], 0)
        values = self(framework, source, angles.reshape((size * angles.shape[1], 2)), settings)
        return values.reshape((*values.shape[:-1], *angles.shape[:2])), values.ndim - 1


class Rotating(NamedTuple):
    lmax: int
    layout: str
    condon_shortley: bool
    psi: float
    theta: float
    phi: float
    backend: str | None
    gradient: bool = False
    by_psi: int = 0
    by_theta: int = 0
    by_phi: int = 0

    def differentiated(self) -> tuple["Rotating", ...]:
        return (
            self._replace(by_psi=self.by_psi + 1),
            self._replace(by_theta=self.by_theta + 1),
            self._replace(by_phi=self.by_phi + 1),
        )


class Rotate(Operation):
    """`angles` is `[3]`, and is added to those of the settings."""

    name = "sphere_rotate"
    arrays = ("coefficients", "angles?")
    keeps = ("coefficients", "angles")
    keeps_only_for: ClassVar[dict[str, str]] = {"coefficients": "angles"}
    settings = Rotating

    def results(self, framework: Framework, coefficients: Array, *_: Any) -> Results:
        dtype = working_dtype("coefficients", framework.dtype(coefficients), "complex")
        return [(coefficients.shape, dtype)]

    def launch(
        self, call: Call, result: Array, coefficients: Array, angles: Array, settings: Rotating
    ) -> None:
        lmax, context = settings.lmax, context_for(settings.backend)
        axes = len(Modes(lmax, lmax, settings.layout).shape)
        count = math.prod(coefficients.shape[:-axes])
        shape = (count, *coefficients.shape[-axes:])
        rotation = c.Rotation.new(
            angles=(settings.psi, settings.theta, settings.phi),
            more_angles=pointer_to(call.array("angles", angles)),
            derivatives=(settings.by_psi, settings.by_theta, settings.by_phi),
            phase=phase_of(settings.condon_shortley),
        )
        (c.rotate_gradient if settings.gradient else c.rotate)(
            context,
            call.array("coefficients", coefficients, shape),
            c.Modes(lmax, lmax, c.LAYOUT[settings.layout]),
            rotation,
            call.array("result", result, shape),
            call.sized_by(c.rotate_workspace_bytes, context, lmax, count),
        )

    def sharing_a_batch(self, sets: Array, _: Array, settings: Rotating) -> tuple[str, ...]:
        return self.names[: sets.ndim > 1 + (settings.layout == "dense")]

    def _slopes(self, framework: Framework, saved: Saved) -> list[Array]:
        return [
            self(framework, saved.coefficients, saved.angles, each)
            for each in saved.settings.differentiated()
        ]

    def backward(self, framework: Framework, saved: Saved, gradient: Array) -> Gradients:
        gradients = {}
        if "coefficients" in saved.needed:
            back = saved.settings._replace(gradient=not saved.settings.gradient)
            gradients["coefficients"] = self(framework, gradient, saved.angles, back)
        if "angles" in saved.needed and saved.angles is not None:
            sums = [
                (gradient.real * slope.real + gradient.imag * slope.imag).sum()
                for slope in self._slopes(framework, saved)
            ]
            dtype = framework.dtype(saved.angles)
            gradients["angles"] = framework.converted(framework.xp.stack(sums), dtype)
        return gradients

    def jvp(self, framework: Framework, saved: Saved, coefficients: Array, angles: Array) -> Array:
        change = self(framework, coefficients, saved.angles, saved.settings)
        if saved.angles is None or saved.coefficients is None:
            return change
        moves = framework.converted(angles, REAL[framework.dtype(change)])
        for axis, slope in enumerate(self._slopes(framework, saved)):
            change = change + slope * moves[axis]
        return change

    def batch(
        self, framework: Framework, size: int, axes: Axes, sets: Array, angles: Array, settings: Any
    ) -> Any:
        if axes[1] is not None:
            return super().batch(framework, size, axes, sets, angles, settings)
        return self(framework, batch_first(framework, sets, axes[0], size), angles, settings), 0


EVALUATE, ROTATE = Evaluate(), Rotate()

"""Spectra, filters and random draws."""

import math
from typing import Any, ClassVar, NamedTuple

from geodet._abi import c
from geodet._abi.contexts import context_for
from geodet._checks import choose
from geodet._errors import ArgumentError
from geodet._ops.call import Call, pointer_to
from geodet._ops.dtypes import COMPLEX, REAL, working_dtype
from geodet._ops.framework import Array, Framework, Shape
from geodet._ops.modes import Modes, make_modes, modes_of
from geodet._ops.operation import (
    Axes,
    Batched,
    Gradients,
    Operation,
    Results,
    Saved,
    Size,
    batch_expanded,
    batch_first,
)

PAIRS = ((0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (0, 2))
"""Of T, E and B, in each of the polarised spectra."""


def _spectrum_options(mmax: int, layout: str) -> c.SpectrumOptions:
    return c.SpectrumOptions.new(mmax=mmax, layout=choose("layout", layout, c.LAYOUT))


class Spectra(NamedTuple):
    lmax: int
    mmax: int
    layout: str
    polarised: bool
    backend: str | None

    @property
    def modes(self) -> Modes:
        return Modes(self.lmax, self.mmax, self.layout)

    def item_shapes(self) -> tuple[Shape, Shape]:
        if self.polarised:
            return (3, *self.modes.shape), (len(PAIRS), self.lmax + 1)
        return self.modes.shape, (self.lmax + 1,)


class Filtering(NamedTuple):
    lmax: int
    mmax: int
    layout: str
    new_lmax: int
    new_mmax: int
    new_layout: str
    scale: float
    root_power: int
    backend: str | None

    @classmethod
    def within(cls, modes: Modes, scale: float, backend: str | None) -> "Filtering":
        return cls(*modes, *modes, scale, 0, backend)

    @property
    def old(self) -> Modes:
        return Modes(self.lmax, self.mmax, self.layout)

    @property
    def new(self) -> Modes:
        return Modes(self.new_lmax, self.new_mmax, self.new_layout)


class Bilinear(Batched):
    def jvp(self, framework: Framework, saved: Saved, first: Array, second: Array) -> Array:
        a, b = (getattr(saved, name) for name in self.names)
        change = self(framework, first, b, saved.settings)
        return change if b is None else change + self(framework, a, second, saved.settings)


class Spectrum(Bilinear):
    name = "sphere_spectrum"
    arrays = keeps = ("a", "b")
    settings = Spectra

    def results(self, framework: Framework, a: Array, b: Array, settings: Spectra) -> Results:
        sets, spectra = settings.item_shapes()
        dtype = REAL[working_dtype("a", framework.dtype(a), "complex")]
        return [((*a.shape[: -len(sets)], *spectra), dtype)]

    def launch(self, call: Call, result: Array, a: Array, b: Array, settings: Spectra) -> None:
        sets, spectra = settings.item_shapes()
        if tuple(b.shape) != tuple(a.shape):
            raise ArgumentError(f"b has shape {tuple(b.shape)}, expected {tuple(a.shape)} like a")
        if tuple(a.shape[-len(sets) :]) != sets:
            raise ArgumentError(f"a has shape {tuple(a.shape)}, expected one that ends in {sets}")
        count = math.prod(a.shape[: -len(sets)])
        (c.polarised_spectra if settings.polarised else c.spectrum)(
            context_for(settings.backend),
            call.array("a", a, (count, *sets)),
            call.array("b", b, (count, *sets)),
            call.array("result", result, (count, *spectra)),
            _spectrum_options(settings.mmax, settings.layout),
            call.options(),
        )

    def sharing_a_batch(self, a: Array, b: Array, settings: Spectra) -> tuple[str, ...]:
        return self.names if a.ndim > len(settings.item_shapes()[0]) and a.shape == b.shape else ()

    def backward(self, framework: Framework, saved: Saved, gradient: Array) -> Gradients:
        xp, modes = framework.xp, saved.settings.modes
        orders = 2 * framework.arange(modes.lmax + 1, "int64", gradient) + 1
        place = framework.arange(modes.shape[-1], "int64", gradient)
        zonal = place <= (0 if modes.layout == "dense" else modes.lmax)
        axis = -len(modes.shape) - 1

        def through(spectrum: Array, other: Array) -> Array:
            """A spectrum counts each order twice, except for 0."""
            settings = Filtering.within(modes, 1.0, saved.settings.backend)
            once = FILTER(framework, other, spectrum / orders, settings)
            return xp.where(zonal, once, once + once)

        def of_side(side: int, other: Array) -> Array:
            if not saved.settings.polarised:
                return through(gradient, other)
            sums: list[Any] = [0, 0, 0]
            for row, pair in enumerate(PAIRS):
                term = through(
                    gradient[..., row, :], framework.moveaxis(other, axis, 0)[pair[1 - side]]
                )
                sums[pair[side]] = sums[pair[side]] + term
            return xp.stack(sums, axis)

        sides = {"a": (0, saved.b), "b": (1, saved.a)}
        return {name: of_side(*sides[name]) for name in saved.needed}


def expect_factors(coefficients: Array, factors: Array, settings: Filtering) -> None:
    longest = (*coefficients.shape[: -len(settings.old.shape)], settings.new_lmax + 1)
    if factors.ndim == 0 or tuple(factors.shape) != longest[-factors.ndim :]:
        raise ArgumentError(
            f"factors have shape {tuple(factors.shape)}, expected {longest} or its last axes"
        )


class Filter(Bilinear):
    name = "sphere_filter"
    arrays = ("coefficients", "factors?")
    settings = Filtering
    keeps = ("coefficients", "factors")
    keeps_only_for: ClassVar = {"coefficients": "factors"}  # they may be large

    def results(self, framework: Framework, sets: Array, _: Array, settings: Filtering) -> Results:
        dtype = working_dtype("coefficients", framework.dtype(sets), "complex")
        return [((*sets.shape[: -len(settings.old.shape)], *settings.new.shape), dtype)]

    def launch(
        self, call: Call, result: Array, sets: Array, factors: Array, settings: Filtering
    ) -> None:
        old, new = modes_of(sets.shape, *settings.old), settings.new
        batch = sets.shape[: -len(old.shape)]
        shared = len(batch)  # axes that the factors lack
        if factors is not None:
            expect_factors(sets, factors, settings)
            shared -= factors.ndim - 1
        flat = math.prod(batch[:shared]), math.prod(batch[shared:])
        options = c.FilterOptions.new(
            factors=pointer_to(call.array("factors", factors, (flat[1], new.lmax + 1))),
            scale=settings.scale,
            root_power=settings.root_power,
        )
        c.filter(
            context_for(settings.backend),
            call.array("coefficients", sets, (*flat, *old.shape)),
            c.Modes(old.lmax, old.mmax, c.LAYOUT[old.layout]),
            call.array("result", result, (*flat, *new.shape)),
            c.Modes(new.lmax, new.mmax, choose("layout", new.layout, c.LAYOUT)),
            options,
            call.options(),
        )

    def backward(self, framework: Framework, saved: Saved, gradient: Array) -> Gradients:
        xp, settings, factors = framework.xp, saved.settings, saved.factors
        gradients = {}
        if "coefficients" in saved.needed:
            fitted = None if factors is None else factors[..., : settings.lmax + 1]
            if factors is not None and settings.lmax > settings.new_lmax:
                shape = (*factors.shape[:-1], settings.lmax - settings.new_lmax)
                zeros = xp.broadcast_to(xp.zeros_like(factors[..., :1]), shape)
                fitted = xp.concatenate([factors, zeros], -1)
            back = Filtering(*settings.new, *settings.old, *settings[-3:])
            gradients["coefficients"] = self(framework, gradient, fitted, back)
        if "factors" in saved.needed:
            # The sum of Re(a conj(b)) over m >= 0. A spectrum counts the orders above 0 twice.
            sets, new = self(framework, saved.coefficients, None, settings), settings.new
            zonal = (..., 0) if new.layout == "dense" else (..., slice(new.lmax + 1))
            spectrum = SPECTRUM(
                framework,
                sets,
                gradient,
                Spectra(new.lmax, new.mmax, new.layout, False, settings.backend),
            )
            orders = 2 * framework.arange(new.lmax + 1, "int64", gradient) + 1
            terms = (spectrum * orders + sets[zonal].real * gradient[zonal].real) / 2
            shared = tuple(range(terms.ndim - factors.ndim))
            gradients["factors"] = terms.sum(shared) if shared else terms
        return gradients

    def sharing_a_batch(self, sets: Array, factors: Array, settings: Filtering) -> tuple[str, ...]:
        if not (axes := sets.ndim - len(settings.old.shape)):
            return ()
        return self.names[: 2 if factors is not None and factors.ndim > axes else 1]

    def batch(
        self,
        framework: Framework,
        size: int,
        axes: Axes,
        sets: Array,
        factors: Array,
        settings: Any,
    ) -> Any:
        sets = batch_first(framework, sets, axes[0], size)
        if axes[1] is not None:
            shape = (*sets.shape[: -len(settings.old.shape)], settings.new_lmax + 1)
            factors = batch_expanded(framework, factors, axes[1], shape)
        return self(framework, sets, factors, settings), 0


class Drawing(NamedTuple):
    seed: Size  # its 64 bits, read as signed
    skies: int
    mmax: int
    layout: str
    backend: str | None


class Draw(Operation):
    name = "sphere_random"
    arrays = ("spectra",)
    settings = Drawing
    differentiable = False
    waits = True

    def results(self, framework: Framework, spectra: Array, settings: Drawing) -> Results:
        modes = make_modes(spectra.shape[-1] - 1, settings.mmax, settings.layout)
        dtype = COMPLEX[working_dtype("spectra", framework.dtype(spectra), "real")]
        return [((settings.skies, *(3,) * (spectra.ndim == 2), *modes.shape), dtype)]

    def launch(self, call: Call, result: Array, spectra: Array, settings: Drawing) -> None:
        given, sets = call.arrays(spectra=spectra, result=result)
        options = _spectrum_options(settings.mmax, settings.layout)
        context = context_for(settings.backend)
        c.random_coefficients(context, given, settings.seed, sets, options, call.options())

    def with_derivatives(self, framework: Framework, spectra: Array, settings: Drawing) -> Array:
        """The library's own values, whose derivatives are those of filtered white noise."""
        sets = self(framework, spectra, settings)
        if not framework.may_differentiate(spectra):
            return sets
        coloured = self._coloured(framework, spectra, settings)
        return sets + (coloured - framework.constant(coloured))

    def _coloured(self, framework: Framework, spectra: Array, settings: Drawing) -> Array:
        """White noise times the covariance's Cholesky factor."""
        xp = framework.xp

        def root(variance: Array) -> Array:
            """With a gradient of 0 at 0, such as E and B have below l = 2."""
            return xp.where(variance > 0, xp.sqrt(xp.where(variance > 0, variance, 1)), 0)

        def ratio(covariance: Array, deviation: Array) -> Array:
            return xp.where(deviation > 0, covariance / xp.where(deviation > 0, deviation, 1), 0)

        modes = Modes(int(spectra.shape[-1]) - 1, settings.mmax, settings.layout)
        colouring = Filtering.within(modes, 1.0, settings.backend)
        zeros = 0 * framework.arange(modes.lmax + 1, framework.dtype(spectra), spectra)
        if spectra.ndim == 1:
            return FILTER(framework, self(framework, zeros + 1, settings), root(spectra), colouring)
        white = self(framework, xp.stack([zeros + (a == b) for a, b in PAIRS]), settings)
        tt, ee, bb, te, eb, tb = (spectra[row] for row in range(len(PAIRS)))
        t_t = root(tt)
        e_t, b_t = ratio(te, t_t), ratio(tb, t_t)
        e_e = root(ee - e_t * e_t)
        b_e = ratio(eb - b_t * e_t, e_e)
        rows = (t_t, zeros, zeros), (e_t, e_e, zeros), (b_t, b_e, root(bb - b_t * b_t - b_e * b_e))
        parts = [FILTER(framework, white, xp.stack(row), colouring).sum(1) for row in rows]
        return xp.stack(parts, 1)


SPECTRUM, FILTER, DRAW = Spectrum(), Filter(), Draw()

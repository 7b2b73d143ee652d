"""Fields at any directions, and rotated fields."""

import math
from typing import Any

from geodet._checks import real_number
from geodet._errors import ArgumentError
from geodet._frameworks.choice import adopt, adopt_first, framework_of
from geodet._frameworks.entry import entry
from geodet._frameworks.numpy import NUMPY
from geodet._ops.dtypes import coordinate_dtype, widened
from geodet._ops.framework import Array, Framework, Shape
from geodet._ops.modes import Modes, make_modes, modes_of
from geodet._ops.off_grid import EVALUATE, ROTATE, Evaluating, Rotating
from geodet.sphere._settings import Layout, check_spin, expect_components


def _listed(framework: Framework, angles: Array) -> Array:
    """As `[directions, 2]`."""
    if tuple(angles.shape[-1:]) != (2,):
        raise ArgumentError(
            f"angles has shape {tuple(angles.shape)}, expected it to end in 2: "
            "colatitude and longitude"
        )
    angles = framework.contiguous(angles, coordinate_dtype("angles", framework.dtype(angles)))
    return angles.reshape((math.prod(angles.shape[:-1]), 2))


def _settings(
    adjoint: bool, spin: int, modes: Modes, phase: bool, tolerance: float | None, backend: Any
) -> Evaluating:
    if tolerance is not None and not 0 < (tolerance := real_number("tolerance", tolerance)) < 1:
        raise ArgumentError(f"tolerance is {tolerance}, expected above 0 and below 1")
    return Evaluating(
        adjoint, False, check_spin(spin), *modes, bool(phase), tolerance or -1.0, backend
    )


def _by_spin(
    framework: Framework, source: Array, angles: Array, settings: Evaluating, polarised: bool
) -> Array:
    axes = (1, len(settings.set_shape))
    name, read, written = ("values", *axes) if settings.adjoint else ("coefficients", *axes[::-1])
    if not polarised:
        if settings.spin:
            expect_components(name, source.shape, read, 2, f"spin {settings.spin}")
        return EVALUATE(framework, source, angles, settings)
    if settings.spin:
        raise ArgumentError(
            f"spin is {settings.spin}, expected 0, since polarised=True sets the spins"
        )
    expect_components(name, source.shape, read, 3, "polarised=True")
    item = (slice(None),) * read
    parts = [
        EVALUATE(framework, source[(..., part, *item)], angles, settings._replace(spin=spin))
        for part, spin in ((slice(0, 1), 0), (slice(1, 3), 2))
    ]
    return framework.concatenate(parts, -written - 1)


@entry
def evaluate(
    coefficients: Array,
    angles: Array,
    *,
    spin: int = 0,
    polarised: bool = False,
    tolerance: float | None = None,
    lmax: int | None = None,
    mmax: int | None = None,
    layout: Layout = "packed",
    condon_shortley: bool = True,
    backend: str | None = None,
) -> Array:
    """The fields' values at any directions, like ducc's `synthesis_general`.

    `angles` is `[..., 2]`: a colatitude from 0 to pi and a longitude, in radians. Every field of
    the batch is evaluated at all of them, so the result is `[*batch, *angles.shape[:-1]]`. A
    direction that is not finite, or whose colatitude is out of range, gives NaN.

    `tolerance` bounds the root mean square error over that of the field. By default, the result is
    as accurate as `synthesis`, whose other options these are. Both arrays can have gradients.
    """
    framework, (coefficients, angles) = adopt(coefficients=coefficients, angles=angles)
    modes = modes_of(coefficients.shape, lmax, mmax, layout)
    settings = _settings(False, spin, modes, condon_shortley, tolerance, backend)
    coefficients = widened(framework, "coefficients", coefficients, "complex")
    values = _by_spin(framework, coefficients, _listed(framework, angles), settings, polarised)
    return values.reshape((*values.shape[:-1], *angles.shape[:-1]))


@entry
def evaluate_adjoint(
    values: Array,
    angles: Array,
    lmax: int,
    *,
    spin: int = 0,
    polarised: bool = False,
    tolerance: float | None = None,
    mmax: int | None = None,
    layout: Layout = "packed",
    condon_shortley: bool = True,
    backend: str | None = None,
) -> Array:
    """The adjoint of `evaluate`: the plain sum of real values times the conjugate harmonics.

    `values` is `[*batch, *angles.shape[:-1]]`. A direction at which `evaluate` gives NaN is left
    out, whatever its value.
    """
    framework, (values, angles) = adopt(values=values, angles=angles)
    modes = make_modes(lmax, mmax, layout)
    settings = _settings(True, spin, modes, condon_shortley, tolerance, backend)
    directions, batch_axes = _listed(framework, angles), values.ndim - angles.ndim + 1
    if batch_axes < 0 or tuple(values.shape[batch_axes:]) != tuple(angles.shape[:-1]):
        raise ArgumentError(
            f"values have shape {tuple(values.shape)}, expected them to end in "
            f"{tuple(angles.shape[:-1])}, one for each of the angles"
        )
    values = widened(framework, "values", values, "real")
    values = values.reshape((*values.shape[:batch_axes], directions.shape[0]))
    return _by_spin(framework, values, directions, settings, polarised)


def _whole_modes(shape: Shape, lmax: int | None, layout: str) -> Modes:
    try:
        modes = modes_of(shape, lmax, None, layout)
        if modes.mmax == modes.lmax:
            return modes
    except ArgumentError:
        make_modes(lmax or 0, None, layout)  # names a wrong option
    band = "some lmax" if lmax is None else f"lmax {lmax}"
    raise ArgumentError(
        f"coefficients have shape {shape}, expected {layout} sets with every order up to {band}, "
        "since a rotation fills them all; filter(..., new_mmax=lmax) pads those that have fewer"
    )


@entry
def rotate(
    coefficients: Array,
    psi: float | Array,
    theta: float | Array,
    phi: float | Array,
    *,
    lmax: int | None = None,
    layout: Layout = "packed",
    condon_shortley: bool = True,
    backend: str | None = None,
) -> Array:
    """The coefficients of the turned fields, like healpy's `rotate_alm` but not in place.

    A field turns by `psi` about the z axis, then by `theta` about the fixed y axis, then by `phi`
    about the z axis. Each angle is in radians: a number, or an array with no axes, which may have a
    gradient. T, E and B each turn as a scalar. The sets must have every order up to lmax.
    """
    framework, coefficients = adopt_first("coefficients", coefficients, psi, theta, phi)
    modes = _whole_modes(tuple(coefficients.shape), lmax, layout)
    numbers, arrays = [], {}
    for name, angle in {"psi": psi, "theta": theta, "phi": phi}.items():
        if getattr(angle, "ndim", 0):
            raise ArgumentError(
                f"{name} has shape {tuple(getattr(angle, 'shape', ()))}, expected one angle"
            )
        if framework_of(angle) is NUMPY:
            numbers.append(real_number(name, angle))
        else:
            numbers.append(0.0)
            arrays[name] = adopt(coefficients=coefficients, **{name: angle})[1][1]
    more = None
    if arrays:
        zero = framework.xp.zeros_like(next(iter(arrays.values())))
        more = framework.xp.stack([arrays.get(name, zero) for name in ("psi", "theta", "phi")])
        more = framework.contiguous(more, coordinate_dtype("an angle", framework.dtype(more)))
    psi, theta, phi = numbers
    settings = Rotating(modes.lmax, layout, bool(condon_shortley), psi, theta, phi, backend)
    coefficients = widened(framework, "coefficients", coefficients, "complex")
    return ROTATE(framework, coefficients, more, settings)

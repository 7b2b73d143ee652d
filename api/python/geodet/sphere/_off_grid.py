"""Fields at any directions, and rotated fields."""

import math
from typing import Any

from geodet._checks import real_number
from geodet._errors import ArgumentError
from geodet._frameworks.choice import adopt, adopt_first, framework_of
from geodet._frameworks.entry import entry
from geodet._frameworks.numpy import NUMPY
from geodet._ops.dtypes import checked_directions, coordinate_dtype, widened
from geodet._ops.framework import Array, Framework, Shape
from geodet._ops.modes import Modes, make_modes, modes_of
from geodet._ops.off_grid import EVALUATE, ROTATE, Evaluating, Rotating
from geodet.sphere._settings import Layout, check_spin, expect_components


def _listed(framework: Framework, angles: Array) -> Array:
    """As `[directions, 2]`."""
    angles = checked_directions(framework, angles)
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
    """Gives every field's value at every direction, like ducc's `synthesis_general`.

    The result is `[*batch, *angles.shape[:-1]]`, in the coefficients' precision. By default it is
    as accurate as `synthesis`, and a smaller tolerance promises no more. With a spin, Q and U are
    relative to the meridian of the given longitude, even at the poles.

    The angles may be float32 or float64, with any finite longitude. A direction gives NaN if it is
    not finite, or its colatitude is out of range, and the gradients leave it out. Both arrays have
    derivatives, the angles up to the eighth.

    Args:
        coefficients: Complex coefficients, with any leading batch axes.
        angles: `[..., 2]`: a colatitude from 0 to pi and a longitude, in radians.
        spin: From 0 to 32. Above 0, the batch's last axis holds Q and U, or E and B.
        polarised: Whether the batch's last axis holds I, Q and U, or T, E and B.
        tolerance: A bound on the root mean square error, over that of the field on the whole
            sphere. It is at least 1e-6 in float32, or 2e-14 in float64.
        lmax: The coefficients' highest degree. By default it is read from their shape.
        mmax: Their highest order, if their shape does not show it.
        layout: "packed" for healpy's `[..., count]`, or "dense" for `[..., lmax + 1, mmax + 1]`.
        condon_shortley: If false, each coefficient is (-1)^m times healpy's.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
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
    """Sums real values times the conjugate harmonics at their directions, to give coefficients.

    This is the transpose of `evaluate`, and has the same bits on every run. A direction that is not
    finite, or whose colatitude is out of range, is left out. Both arrays have derivatives.

    Args:
        values: `[*batch, *angles.shape[:-1]]`. The result has their precision.
        angles: `[..., 2]`: a colatitude from 0 to pi and a longitude, in radians.
        lmax: The result's highest degree.
        spin: From 0 to 32. Above 0, the batch's last axis holds Q and U, or E and B.
        polarised: Whether the batch's last axis holds I, Q and U, or T, E and B.
        tolerance: A bound on the root mean square error, over that of the field on the whole
            sphere. It is at least 1e-6 in float32, or 2e-14 in float64.
        mmax: The highest order. By default it is `lmax`.
        layout: "packed" for healpy's `[..., count]`, or "dense" for `[..., lmax + 1, mmax + 1]`.
        condon_shortley: If false, each coefficient is (-1)^m times healpy's.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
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
    """Gives the coefficients of turned fields, like healpy's `rotate_alm` but not in place.

    Each angle is in radians. It is a number, or an array with no axes, which may have a gradient.
    T, E and B each turn as a scalar.

    Args:
        coefficients: They need every order up to lmax. `filter(..., new_mmax=lmax)` pads them.
        psi: The first turn, about the z axis.
        theta: The second turn, about the fixed y axis.
        phi: The third turn, about the z axis.
        lmax: The coefficients' highest degree. By default it is read from their shape.
        layout: "packed" for healpy's `[..., count]`, or "dense" for `[..., lmax + 1, mmax + 1]`.
        condon_shortley: If false, each coefficient is (-1)^m times healpy's.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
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

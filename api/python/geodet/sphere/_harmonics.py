"""The transforms, as users call them."""

from collections.abc import Callable
from typing import Any

from geodet._errors import ArgumentError
from geodet._frameworks.choice import adopt, framework_of
from geodet._frameworks.entry import entry
from geodet._frameworks.numpy import NUMPY
from geodet._ops.coefficients import FILTER, Filtering
from geodet._ops.dtypes import widened, working_dtype
from geodet._ops.framework import Array, Framework
from geodet._ops.grids import Grid, grid_of
from geodet._ops.transforms import TRANSFORM, Settings, expect_mask
from geodet.sphere._settings import (
    Layout,
    ShortRings,
    Weights,
    complete,
    expect_components,
    remembered,
)

_WIDE = ("float32", "complex64", "float64", "complex128")


@entry
def _apply(source: Array, mask: Array, operation: str, grid: Any, *options: Any) -> Array:
    """The options are those of `complete`. Small transforms wait on this, so it does little."""
    framework = framework_of(source)
    if mask is not None or framework is NUMPY:
        name = "coefficients" if operation == "synthesis" else "maps"
        framework, (source, mask) = adopt(**{name: source}, mask=mask)
    settings = remembered(source.shape, operation, getattr(grid, "key", grid), *options)
    if (dtype := framework.dtype(source)) not in _WIDE:
        source = framework.converted(source, settings.dtypes(dtype)[0])
    result = framework.apply(TRANSFORM, source, mask, settings)
    if settings.mmax == settings.lmax:
        return result
    return readable_set(framework, result, settings, options[2])


def readable_set(
    framework: Framework, sets: Array, settings: Settings, given_mmax: int | None
) -> Array:
    """A packed set does not show its mmax, so one that the grid chose is made up with zeros."""
    lmax, backend = settings.lmax, settings.backend
    if settings.mmax == lmax or given_mmax is not None or settings.layout != "packed":
        return sets
    padding = Filtering(lmax, settings.mmax, "packed", lmax, lmax, "packed", 1.0, 0, backend)
    return FILTER(framework, sets, None, padding)


def by_spin(
    run: Callable[..., Any],
    source: Array,
    mask: Array,
    operation: str,
    grid: Any,
    spin: int,
    *options: Any,
) -> tuple[Framework, int, list[Any]]:
    """Calls `run`, as `_apply`, on the scalar of a polarised field and on its pair of spin 2.

    Gives the framework, the axis on which the transformed parts join, and the two results.
    """
    if spin != 0:
        raise ArgumentError(f"spin is {spin}, expected 0, since polarised=True sets the spins")
    name = "coefficients" if operation == "synthesis" else "maps"
    framework, (source, mask) = adopt(**{name: source}, mask=mask)
    source_item, result_item = complete(source.shape, operation, grid, 0, *options).item_shapes()
    expect_components(name, source.shape, len(source_item), 3, "polarised=True")
    if mask is not None:
        expect_mask(mask.shape, source_item, source.shape)

    def transformed(components: slice, spin: int) -> Any:
        part = (..., components, *(slice(None) for _ in source_item))
        keep = mask if mask is None or mask.ndim < source.ndim else mask[part]
        return run(source[part], keep, operation, grid, spin, *options)

    parts = [transformed(slice(0, 1), 0), transformed(slice(1, 3), 2)]
    return framework, -len(result_item) - 1, parts


@entry
def _apply_polarised(*arguments: Any) -> Array:
    framework, axis, parts = by_spin(_apply, *arguments)
    return framework.concatenate(parts, axis)


def synthesis(
    coefficients: Array,
    grid: Grid | int,
    *,
    spin: int = 0,
    polarised: bool = False,
    lmax: int | None = None,
    mmax: int | None = None,
    layout: Layout = "packed",
    condon_shortley: bool = True,
    short_rings: ShortRings = "fold",
    backend: str | None = None,
) -> Array:
    """Makes real maps `[..., *grid.shape]` from coefficients, like healpy's `alm2map`.

    Args:
        coefficients: Complex coefficients, with any leading batch axes.
        grid: The result's grid, or an nside.
        spin: From 0 to 32. Above 0, the batch's last axis holds Q and U, or E and B.
        polarised: Whether the batch's last axis holds I, Q and U, or T, E and B.
        lmax: The coefficients' highest degree. By default it is read from their shape.
        mmax: Their highest order, if their shape does not show it.
        layout: "packed" for healpy's `[..., count]`, or "dense" for `[..., lmax + 1, mmax + 1]`.
        condon_shortley: If false, each coefficient is (-1)^m times healpy's.
        short_rings: "fold" aliases orders that a ring is too short for, and "drop" omits them.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    options = spin, lmax, mmax, layout, condon_shortley, "default", 0, backend, short_rings
    run = _apply_polarised if polarised else _apply
    return run(coefficients, None, "synthesis", grid, *options)


def adjoint(
    maps: Array,
    grid: Grid | int | None = None,
    *,
    spin: int = 0,
    polarised: bool = False,
    lmax: int | None = None,
    mmax: int | None = None,
    layout: Layout = "packed",
    condon_shortley: bool = True,
    short_rings: ShortRings = "fold",
    backend: str | None = None,
) -> Array:
    """Sums each map times the conjugate harmonics, with no weights, to give coefficients.

    This is the transpose of `synthesis`. For its inverse, use `analysis`.

    Args:
        maps: Real maps, `[..., *grid.shape]`.
        grid: The maps' grid, or an nside. By default it is HEALPix in RING order.
        spin: From 0 to 32. Above 0, the batch's last axis holds Q and U, or E and B.
        polarised: Whether the batch's last axis holds I, Q and U, or T, E and B.
        lmax: The highest degree. By default it is the grid's.
        mmax: The highest order. By default it is `lmax`.
        layout: "packed" for healpy's `[..., count]`, or "dense" for `[..., lmax + 1, mmax + 1]`.
        condon_shortley: If false, each coefficient is (-1)^m times healpy's.
        short_rings: "fold" aliases orders that a ring is too short for, and "drop" omits them.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    options = spin, lmax, mmax, layout, condon_shortley, "default", 0, backend, short_rings
    return (_apply_polarised if polarised else _apply)(maps, None, "adjoint", grid, *options)


def analysis(
    maps: Array,
    grid: Grid | int | None = None,
    *,
    spin: int = 0,
    polarised: bool = False,
    lmax: int | None = None,
    mmax: int | None = None,
    iterations: int | None = None,
    weights: Weights = "default",
    mask: Array = None,
    layout: Layout = "packed",
    condon_shortley: bool = True,
    short_rings: ShortRings = "fold",
    backend: str | None = None,
) -> Array:
    """Finds the coefficients of real maps, like healpy's `map2alm`.

    On HEALPix, the default fits the degrees up to 2 nside before the higher ones. Pass
    `iterations=3` for healpy's numbers. Other grids have no iterations by default. A masked pixel
    may hold anything, including NaN and UNSEEN.

    Args:
        maps: Real maps, `[..., *grid.shape]`.
        grid: The maps' grid, or an nside. By default it is HEALPix in RING order.
        spin: From 0 to 32. Above 0, the batch's last axis holds Q and U, or E and B.
        polarised: Whether the batch's last axis holds I, Q and U, or T, E and B.
        lmax: The highest degree. By default it is the grid's.
        mmax: The highest order. By default it is `grid.mmax(lmax)`.
        iterations: How often to refine the analysis. A number gives healpy's estimator.
        weights: "default" for the grid's own quadrature, or "ring" for HEALPix's ring weights.
        mask: Bools of the grid's shape or the maps' own. Pixels count as 0 where it is false.
        layout: "packed" for healpy's `[..., count]`, or "dense" for `[..., lmax + 1, mmax + 1]`.
        condon_shortley: If false, each coefficient is (-1)^m times healpy's.
        short_rings: "fold" aliases orders that a ring is too short for, and "drop" omits them.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    options = spin, lmax, mmax, layout, condon_shortley, weights, iterations, backend, short_rings
    return (_apply_polarised if polarised else _apply)(maps, mask, "analysis", grid, *options)


@entry
def residual(
    maps: Array,
    coefficients: Array,
    grid: Grid | int | None = None,
    *,
    spin: int = 0,
    polarised: bool = False,
    lmax: int | None = None,
    mmax: int | None = None,
    mask: Array = None,
    layout: Layout = "packed",
    condon_shortley: bool = True,
    backend: str | None = None,
) -> Array:
    """Gives the share of each field's L2 norm that the coefficients fail to reproduce.

    It is near 0 only if the field is band-limited and its analysis has converged. A field of zeros
    that is reproduced gives 0.

    Args:
        maps: Real maps, `[..., *grid.shape]`.
        coefficients: Complex coefficients, with any leading batch axes.
        grid: The maps' grid, or an nside. By default it is HEALPix in RING order.
        spin: From 0 to 32. Above 0, the batch's last axis holds Q and U, or E and B.
        polarised: Whether the batch's last axis holds I, Q and U, or T, E and B.
        lmax: The coefficients' highest degree. By default it is read from their shape.
        mmax: Their highest order, if their shape does not show it.
        mask: Bools of the grid's shape or the maps' own. Only pixels where it is true count.
        layout: "packed" for healpy's `[..., count]`, or "dense" for `[..., lmax + 1, mmax + 1]`.
        condon_shortley: If false, each coefficient is (-1)^m times healpy's.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    framework, (maps, coefficients, mask) = adopt(maps=maps, coefficients=coefficients, mask=mask)
    grid = grid_of(maps.shape, grid)
    options = spin, lmax, mmax, layout, condon_shortley, "default", 0, backend
    run = _apply_polarised if polarised else _apply
    model = run(coefficients, None, "synthesis", grid.key, *options)
    if tuple(model.shape) != tuple(maps.shape):
        raise ArgumentError(
            f"maps have shape {tuple(maps.shape)}, but the coefficients give {tuple(model.shape)}"
        )
    maps = widened(framework, "maps", maps, "real")
    difference = maps - model
    if mask is not None:
        expect_mask(mask.shape, grid.shape, maps.shape)
        working_dtype("mask", framework.dtype(mask), "bool")
        maps, difference = (framework.xp.where(mask, field, 0) for field in (maps, difference))
    axes = tuple(range(-len(grid.shape) - bool(spin or polarised), 0))
    # In float32, the squares would overflow or vanish long before the values do.
    fields = [framework.contiguous(field, "float64") for field in (difference, maps)]
    if framework.dtype(fields[0]) == "float32":  # the framework has nothing wider
        xp = framework.xp
        peak = framework.constant(xp.maximum(*map(abs, fields))).max(axes, keepdims=True)
        fields = [field / xp.where((peak > 0) & xp.isfinite(peak), peak, 1) for field in fields]
    missed, whole = ((field**2).sum(axes) for field in fields)
    share = (missed / framework.xp.where(missed == 0, 1, whole)) ** 0.5
    return framework.converted(share, framework.dtype(difference))

"""What is composed of transforms and filters: regridding, smoothing and winds."""

from typing import Any

from geodet._checks import whole_number
from geodet._frameworks.choice import adopt, adopt_first
from geodet._frameworks.entry import entry
from geodet._ops.framework import Array
from geodet._ops.grids import Grid, as_grid, grid_of
from geodet.sphere._filter import filter, gaussian_beam
from geodet.sphere._harmonics import analysis, synthesis
from geodet.sphere._settings import Layout, Weights


def _common_modes(lmax: int | None, mmax: int | None, *grids: Grid) -> dict[str, Any]:
    """By default, the most that all of the grids resolve."""
    lmax = min(grid.lmax for grid in grids) if lmax is None else whole_number("lmax", lmax)
    return {"lmax": lmax, "mmax": min(grid.mmax(lmax) for grid in grids) if mmax is None else mmax}


@entry
def regrid(
    maps: Array,
    source: Grid | int,
    target: Grid | int,
    *,
    spin: int = 0,
    polarised: bool = False,
    lmax: int | None = None,
    mmax: int | None = None,
    iterations: int | None = None,
    weights: Weights = "default",
    mask: Array = None,
    backend: str | None = None,
) -> Array:
    """Moves maps to another grid, by analysis and then synthesis. Winds need `spin=1`.

    Args:
        maps: Real maps on `source`.
        source: The maps' grid, or an nside.
        target: The result's grid, or an nside.
        spin: From 0 to 32. Above 0, the batch's last axis holds Q and U, or E and B.
        polarised: Whether the batch's last axis holds I, Q and U, or T, E and B.
        lmax: The highest degree. By default it is the highest that both grids resolve.
        mmax: The highest order. By default it is the highest that both grids resolve.
        iterations: How often to refine the analysis. A number gives healpy's estimator.
        weights: "default" for the grid's own quadrature, or "ring" for HEALPix's ring weights.
        mask: Bools of the grid's shape or the maps' own. Pixels count as 0 where it is false.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    source, target = as_grid(source, "source"), as_grid(target, "target")
    options = _common_modes(lmax, mmax, source, target)
    options.update(spin=spin, polarised=polarised, backend=backend)
    sets = analysis(maps, source, iterations=iterations, weights=weights, mask=mask, **options)
    return synthesis(sets, target, **options)


@entry
def smooth(
    maps: Array,
    grid: Grid | int | None = None,
    *,
    fwhm: float | Array,
    spin: int = 0,
    polarised: bool = False,
    lmax: int | None = None,
    mmax: int | None = None,
    iterations: int | None = None,
    weights: Weights = "default",
    mask: Array = None,
    backend: str | None = None,
) -> Array:
    """Convolves maps with a Gaussian beam.

    Args:
        maps: Real maps, `[..., *grid.shape]`.
        grid: The maps' grid, or an nside. By default it is HEALPix in RING order.
        fwhm: The beam's full width at half maximum, in radians.
        spin: From 0 to 32. Above 0, the batch's last axis holds Q and U, or E and B.
        polarised: Whether the batch's last axis holds I, Q and U, or T, E and B.
        lmax: The highest degree. By default it is the grid's.
        mmax: The highest order. By default it is `grid.mmax(lmax)`.
        iterations: How often to refine the analysis. A number gives healpy's estimator.
        weights: "default" for the grid's own quadrature, or "ring" for HEALPix's ring weights.
        mask: Bools of the grid's shape or the maps' own. Pixels count as 0 where it is false.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    framework, maps = adopt_first("maps", maps, fwhm, mask)
    grid = grid_of(maps.shape, grid)
    shared: dict[str, Any] = _common_modes(lmax, mmax, grid) | {"backend": backend}
    options: dict[str, Any] = shared | {"spin": spin, "polarised": polarised}
    spins = (0, 2, 2) if polarised else (spin,)
    beams = [gaussian_beam(fwhm, shared["lmax"], spin=own, like=maps) for own in spins]
    sets = analysis(maps, grid, iterations=iterations, weights=weights, mask=mask, **options)
    sets = filter(sets, framework.xp.stack(beams) if polarised else beams[0], **shared)
    return synthesis(sets, grid, **options)


def divergence_vorticity(
    winds: Array,
    grid: Grid | int | None = None,
    *,
    lmax: int | None = None,
    mmax: int | None = None,
    iterations: int | None = None,
    weights: Weights = "default",
    mask: Array = None,
    layout: Layout = "packed",
    backend: str | None = None,
) -> Array:
    """Gives the coefficients `[..., 2, ...]` of winds' divergence and vorticity.

    The sphere has radius 1.

    Args:
        winds: `[..., 2, *grid.shape]`: the southward and then the eastward component.
        grid: The maps' grid, or an nside. By default it is HEALPix in RING order.
        lmax: The highest degree. By default it is the grid's.
        mmax: The highest order. By default it is `grid.mmax(lmax)`.
        iterations: How often to refine the analysis. A number gives healpy's estimator.
        weights: "default" for the grid's own quadrature, or "ring" for HEALPix's ring weights.
        mask: Bools of the grid's shape or the maps' own. Pixels count as 0 where it is false.
        layout: "packed" for healpy's `[..., count]`, or "dense" for `[..., lmax + 1, mmax + 1]`.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    options: dict[str, Any] = {"lmax": lmax, "mmax": mmax, "layout": layout, "backend": backend}
    sets = analysis(
        winds, grid, spin=1, iterations=iterations, weights=weights, mask=mask, **options
    )
    return filter(sets, scale=-1.0, root_power=1, **options)


def winds(
    coefficients: Array,
    grid: Grid | int,
    *,
    lmax: int | None = None,
    mmax: int | None = None,
    layout: Layout = "packed",
    backend: str | None = None,
) -> Array:
    """Makes southward and eastward winds, `[..., 2, *grid.shape]`, undoing `divergence_vorticity`.

    No wind has a mean divergence or vorticity, so degree 0 is left out.

    Args:
        coefficients: Those of the divergence and then the vorticity, `[..., 2, ...]`.
        grid: The result's grid, or an nside.
        lmax: The coefficients' highest degree. By default it is read from their shape.
        mmax: Their highest order, if their shape does not show it.
        layout: "packed" for healpy's `[..., count]`, or "dense" for `[..., lmax + 1, mmax + 1]`.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    options: dict[str, Any] = {"lmax": lmax, "mmax": mmax, "layout": layout, "backend": backend}
    return synthesis(
        filter(coefficients, scale=-1.0, root_power=-1, **options), grid, spin=1, **options
    )


@entry
def slopes(
    coefficients: Array,
    grid: Grid | int,
    *,
    lmax: int | None = None,
    mmax: int | None = None,
    layout: Layout = "packed",
    backend: str | None = None,
) -> Array:
    """Gives a scalar field's gradient on the unit sphere, from its coefficients.

    The result is `[..., 2, *grid.shape]`: the southward and then the eastward component.

    Args:
        coefficients: Complex coefficients, with any leading batch axes.
        grid: The result's grid, or an nside.
        lmax: The coefficients' highest degree. By default it is read from their shape.
        mmax: Their highest order, if their shape does not show it.
        layout: "packed" for healpy's `[..., count]`, or "dense" for `[..., lmax + 1, mmax + 1]`.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    options: dict[str, Any] = {"lmax": lmax, "mmax": mmax, "layout": layout, "backend": backend}
    framework, (e,) = adopt(coefficients=filter(coefficients, root_power=1, **options))
    sets = framework.xp.stack([e, framework.xp.zeros_like(e)], -2 - (layout == "dense"))
    return synthesis(sets, grid, spin=1, **options)

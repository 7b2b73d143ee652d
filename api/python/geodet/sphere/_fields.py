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
    """Analysis on `source`, and synthesis on `target`. Winds need `spin=1`.

    `lmax` and `mmax` default to the most that both grids resolve.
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
    """Convolves with `gaussian_beam`, whose `fwhm` is in radians. Masked pixels count as 0."""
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
    """Coefficients `[..., 2, ...]` of the divergence and the vorticity, on the unit sphere.

    `winds` is `[..., 2, *grid.shape]`: southward, then eastward.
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
    """Undoes `divergence_vorticity`. No wind has a mean of either, so l = 0 is left out."""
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
    """A scalar's gradient on the unit sphere, `[..., 2, *grid.shape]`: southward, then eastward."""
    options: dict[str, Any] = {"lmax": lmax, "mmax": mmax, "layout": layout, "backend": backend}
    framework, (e,) = adopt(coefficients=filter(coefficients, root_power=1, **options))
    sets = framework.xp.stack([e, framework.xp.zeros_like(e)], -2 - (layout == "dense"))
    return synthesis(sets, grid, spin=1, **options)

"""Maps as healpy holds them, with UNSEEN or a mask for what is missing, and moving their pixels."""

from typing import Any

import numpy as np

from geodet import sphere
from geodet._checks import whole_number
from geodet._errors import ArgumentError
from geodet._frameworks import numpy_passes
from geodet._ops.framework import Array
from geodet._ops.grids import nside_of

UNSEEN = -1.6375e30


def rows_of(name: str, given: Any) -> Array:
    """One row or a sequence of them as one array, which is masked if any row is."""
    nested = isinstance(given, list | tuple) and len(given) > 0 and np.ndim(given[0]) > 0
    if nested and len({np.shape(row) for row in given}) > 1:
        raise ArgumentError(f"{name} has shapes {[np.shape(row) for row in given]}, expected one")
    masked = nested and any(np.ma.isMaskedArray(row) for row in given)
    if masked:
        rows = np.ma.stack(given)
    elif nested and all(type(row) is np.ndarray and numpy_passes.is_large(row) for row in given):
        rows = numpy_passes.concatenate([row[None] for row in given], 0)
    else:
        rows = np.asanyarray(given)
    if not np.ma.isMaskedArray(rows):
        rows = np.asarray(rows)  # without astropy's units, as in healpy
    if rows.ndim not in (1, 2) or rows.size == 0 or rows.dtype.kind not in "biufc":
        raise ArgumentError(
            f"{name} is {rows.dtype} of shape {rows.shape}, expected one or more rows of numbers"
        )
    return rows


def whole(given: Any) -> Any:
    """healpy cuts a float, such as 2.5 * nside, to a whole number."""
    return int(given) if isinstance(given, float | np.floating) and np.isfinite(given) else given


def _seen_among(values: Array, maps: Array) -> Array:
    """Which `values` are neither UNSEEN nor masked in `maps`; None if all of them."""
    hidden, slack = np.ma.getmask(maps), 1e-5 * -UNSEEN  # a float32 file holds UNSEEN rounded
    if values.dtype.kind != "c" and not hidden.any():
        least = numpy_passes.by_parts(lambda part: float(values[part].min()), values)
        if all(value > UNSEEN / 2 for value in least):  # which a NaN is not
            return None
    seen = np.empty(values.shape, bool)

    def look(part: Any) -> None:
        seen[part] = ~(np.abs(values[part] - np.float64(UNSEEN)) <= slack)

    numpy_passes.by_parts(look, values)
    if hidden is not np.ma.nomask:
        seen &= ~hidden
    return None if seen.all() else seen


def spelled_out(seen: Array, maps: Array) -> Array:
    """An array even where all pixels were seen."""
    return np.ones(maps.shape, bool) if seen is None else seen


def read_maps(name: str, given: Any) -> tuple[Array, Array]:
    """In float64, and which of their pixels were seen; None if all were."""
    maps = rows_of(name, given)
    if maps.dtype.kind == "c":
        raise ArgumentError(f"{name} has dtype {maps.dtype}, expected a real one")
    values = numpy_passes.converted(np.asarray(np.ma.getdata(maps)), np.float64)
    return values, _seen_among(values, maps)


def marked(maps: Array, seen: Array, given: Any) -> Array:
    """With UNSEEN where it belongs, and a mask too if what was `given` had one."""
    inexact = maps.dtype.kind in "fc"
    if inexact and seen is not None:
        maps[~seen] = UNSEEN
    if not (np.ma.isMaskedArray(given) or np.ma.isMaskedArray(given[0])):
        return maps
    return np.ma.MaskedArray(maps, ~spelled_out(seen, maps), fill_value=UNSEEN if inexact else None)


def _order(name: str, value: object) -> str:
    order = str(value)[:4].lower()
    if order not in ("ring", "nest"):
        raise ArgumentError(f'{name} is {value!r}, expected "RING", "NEST" or "NESTED"')
    return order


def reorder(
    map_in: Any,
    inp: str | None = None,
    out: str | None = None,
    r2n: bool | None = None,
    n2r: bool | None = None,
) -> Array:
    """Moves maps between RING and NEST order, with the arguments of healpy's `reorder`."""
    if r2n or n2r:
        inp, out = ("NEST", "RING") if n2r else ("RING", "NEST")
    maps, orders = rows_of("map_in", map_in), (_order("inp", inp), _order("out", out))
    native = np.ma.getdata(maps).astype(maps.dtype.newbyteorder("="), copy=False)  # not as in FITS
    result = sphere.reorder(native, *orders)
    if not np.ma.isMaskedArray(maps):
        return result
    seen = _seen_among(np.ma.getdata(maps), maps)
    return marked(result, None if seen is None else sphere.reorder(seen, *orders), maps)


def ud_grade(
    map_in: Any,
    nside_out: int,
    pess: bool = False,
    order_in: str = "RING",
    order_out: str | None = None,
    power: float | None = None,
    dtype: Any = None,
) -> Array:
    """Changes the maps' nside, with the arguments of healpy's `ud_grade`.

    A large pixel is the mean of its parts that are seen and finite. With `pess`, all must be.
    """
    given = rows_of("map_in", map_in)
    maps, seen = read_maps("map_in", given)
    seen = spelled_out(seen, maps)
    source = sphere.Healpix(nside_of(maps.shape[-1]), _order("order_in", order_in))
    order = source.order if order_out is None else _order("order_out", order_out)
    target = sphere.Healpix(whole_number("nside_out", nside_out, 1), order)
    if target.nside < source.nside:
        seen &= np.isfinite(maps)
    mean, share = sphere.resize(np.stack([np.where(seen, maps, 0), seen]), source, target)
    seen = share == 1 if pess else share > 0
    scale = (target.nside / source.nside) ** float(power or 0)
    return marked(
        (mean * scale / np.where(seen, share, 1)).astype(dtype or given.dtype), seen, given
    )

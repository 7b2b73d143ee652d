"""HEALPix's estimator of the coefficients, with any of its weights."""

from typing import Any

import numpy as np

from geodet import sphere
from geodet._checks import whole_number
from geodet._frameworks import numpy_passes
from geodet._ops.framework import Array
from geodet._ops.grids import nside_of


def _weighted(maps: Array, less: Array, weights: Array) -> Array:
    result, spread = np.empty_like(maps), np.broadcast_to(weights, maps.shape)

    def fill(part: Any) -> None:
        values = maps[part] if less is None else np.subtract(maps[part], less[part], result[part])
        np.multiply(values, spread[part], result[part])

    numpy_passes.by_parts(fill, result)
    return result


def analysis(maps: Array, seen: Array, weights: Any, iterations: int, **options: Any) -> Array:
    """Of maps in RING order. `weights` are the library's, by name, or 1 + w for each pixel."""
    nside = nside_of(maps.shape[-1])
    if not isinstance(weights, np.ndarray):
        return sphere.analysis(
            maps, nside, iterations=iterations, weights=weights, mask=seen, **options
        )
    if seen is not None:
        maps = np.where(seen, maps, 0)
    sets = sphere.analysis(_weighted(maps, None, weights), nside, iterations=0, **options)
    for _ in range(whole_number("iter", iterations)):
        missed = _weighted(maps, sphere.synthesis(sets, nside, **options), weights)
        sets += sphere.analysis(missed, nside, iterations=0, **options)
    return sets

"""Places and inputs that the tests of polygons, quadtrees and graphs share."""

import csv
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import torch

from sphere_cases import to_numpy


class Place(NamedTuple):
    kind: str
    backend: str | None

    def put(self, array):
        if self.kind == "cupy":
            return pytest.importorskip("cupy").asarray(array)
        array = np.asarray(array)
        return array if self.kind == "numpy" else torch.as_tensor(array, device=self.kind)

    def run(self, function, *arrays, **options):
        """On arrays that were put here. Checks that the results are too, and gives NumPy's."""
        arrays = [self.put(array) for array in arrays]
        results = function(*arrays, backend=self.backend, **options)
        if isinstance(results, int):
            return results
        for result in results if isinstance(results, tuple) else [results]:
            assert type(result) is type(arrays[0])
            assert getattr(result, "device", None) == getattr(arrays[0], "device", None)
        return [*map(to_numpy, results)] if isinstance(results, tuple) else to_numpy(results)


def places(*params):
    return pytest.mark.parametrize("place", params, ids=lambda it: f"{it.kind}-{it.backend}")


def on_gpu(kind, backend=None):
    return pytest.param(Place(kind, backend), marks=pytest.mark.gpu)


BACKENDS = Place("numpy", "reference"), Place("numpy", "cpu"), on_gpu("cuda")
on_each_backend = places(*BACKENDS)
on_fast_backends = places(*BACKENDS[1:])
everywhere = places(*BACKENDS, Place("cpu", None), on_gpu("cupy"), on_gpu("numpy", "cuda"))


def square(x0, y0, x1, y1):
    return [[x0, y0], [x1, y0], [x1, y1], [x0, y1]]


def layout(polygons, dtype=np.float64):
    """GeoArrow's three arrays, from a list of rings for each polygon."""
    rings = [np.asarray(ring, dtype) for polygon in polygons for ring in polygon]
    return (
        np.concatenate([np.empty((0, 2), dtype), *rings]),
        np.cumsum([0, *map(len, rings)]),
        np.cumsum([0, *map(len, polygons)]),
    )


def stars(random, count, corners, side):
    """Simple outlines of radius 3 to 7, as `[count, corners, 2]`."""
    turn = np.arange(corners) * 2 * np.pi / corners
    spokes = random.uniform(3, 7, (count, corners, 1)) * np.stack([np.cos(turn), np.sin(turn)], 1)
    return random.uniform(0, side, (count, 1, 2)) + spokes


def hard_points(random, vertices, count):
    """On vertices and edges, in line with edges, level with vertices, and one number from those."""
    first = random.integers(len(vertices), size=count)
    a, b = vertices[first], vertices[(first + 1) % len(vertices)]
    along = random.choice([0, 0.5, 0.25, 1 / 3, 2, -1], (count, 1))
    with np.errstate(over="ignore", invalid="ignore"):
        points = ((1 - along) * a + along * b).astype(vertices.dtype)
        points[::5, 0] = random.choice(vertices[:, 0], len(points[::5]))
        towards = random.choice([-np.inf, np.inf], points.shape).astype(points.dtype)
        points = np.where(random.random(points.shape) < 0.3, np.nextafter(points, towards), points)
    return np.where(np.isfinite(points), points, a)


def xenium_folder():
    folder = os.environ.get("GEODET_TEST_DATA")
    return Path(folder, "xenium") if folder else None


def xenium():
    """The transcripts, the nuclei's vertices and their ring offsets."""
    if not xenium_folder():
        pytest.skip("GEODET_TEST_DATA is unset")
    transcripts, nuclei = (
        np.array(list(csv.reader((xenium_folder() / name).read_text().splitlines()))[1:])
        for name in ("transcripts.csv", "nucleus_boundaries.csv")
    )
    starts = np.flatnonzero(nuclei[1:, 0] != nuclei[:-1, 0]) + 1
    offsets = np.array([0, *starts, len(nuclei)])
    return transcripts[:, :2].astype(np.float32), nuclei[:, 1:].astype(np.float32), offsets

"""Ten times the rings and the points cost about ten times the time, and never a hundred."""

import time

import numpy as np
import pytest

from geodet import polygons
from plane_cases import on_fast_backends

SQUARE = np.array([[-1.0, -1], [1, -1], [1, 1], [-1, 1]])
TURNS = np.linspace(0, 2 * np.pi, 7, endpoint=False)
HEPTAGON = np.stack([np.cos(TURNS), np.sin(TURNS)], 1)


# Each gives about n rings within the square from -1 to 1, and how many make a polygon.
def holes(n, random):
    side = int(n**0.5)
    centres = random.permutation((np.mgrid[:side, :side].reshape(2, -1).T * 2 + 1) / side - 1)
    return np.concatenate([SQUARE[None], centres[:, None] + SQUARE * 0.5 / side]), side**2 + 1


def strips(n, random):
    centres = np.stack([np.zeros(n), (2 * random.permutation(n) + 1) / n - 1], 1)
    return centres[:, None] + SQUARE * [1, 1 / n], 1


def slanted_strips(n, random):
    return strips(n, random)[0] @ [[0.6, 0.4], [-0.4, 0.6]], 1


def concentric_rings(n, random):
    return HEPTAGON * (1 + random.permutation(n))[:, None, None] / n, n


def concentric_bands(n, random):
    radii = random.permutation(n // 2)[:, None] + [2, 1]
    return HEPTAGON * radii.reshape(-1, 1, 1) / (n // 2 + 1), 2


def scattered_parts(n, random):
    return random.uniform(-1, 1, (n, 1, 2)) + SQUARE * 0.5 / n**0.5, 4


SHAPES = [holes, strips, slanted_strips, concentric_rings, concentric_bands, scattered_parts]


def problem(shape, n):
    random = np.random.default_rng(0)
    rings, each = shape(n, random)
    ends = np.arange(len(rings) + 1)
    return (
        random.uniform(-1, 1, (2 * n, 2)),
        rings.reshape(-1, 2),
        ends * rings.shape[1],
        ends[::each],
    )


def seconds(place, function, arrays):
    start = time.perf_counter()
    place.run(function, *arrays)
    return time.perf_counter() - start


@on_fast_backends
@pytest.mark.parametrize("shape", SHAPES)
def test_ten_times_the_size_costs_at_most_thirty_times_the_time(place, shape):
    small, large = problem(shape, 1000), problem(shape, 10_000)
    for function, skipped in (polygons.join, 0), (polygons.measure, 1):
        # Other work only ever adds time, so the least of several tries is the truest.
        least = np.full(2, np.inf)
        for attempt in range(20):
            times = [seconds(place, function, arrays[skipped:]) for arrays in (small, large)]
            least = np.minimum(least, times)
            if attempt > 0 and least[1] <= 30 * least[0]:
                break
        ratio = least[1] / least[0]
        print(f"{shape.__name__}, {function.__name__}: {1e3 * least[1]:.1f} ms, {ratio:.1f} times")
        assert ratio <= 30

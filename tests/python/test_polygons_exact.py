"""Joins against exact fractions, and quadtrees against a plain recursion."""

import functools
import math
import sys
from fractions import Fraction

import numpy as np
import pytest

import geodet
from geodet import polygons
from plane_cases import (
    everywhere,
    hard_points,
    layout,
    on_each_backend,
    on_fast_backends,
    square,
    stars,
)
from sphere_cases import to_numpy

LARGEST = sys.float_info.max
EXTREMES = [
    sign * x for x in (0.0, 5e-324, 1.5e-323, 1e-160, 1.0, 1e160, LARGEST) for sign in (1, -1)
]


def locate(point, rings):
    """By where the edges meet the upward ray, which is not the ray that the library follows."""
    x, y = point
    inside = False
    for ring in rings:
        for a, b in zip(ring, ring[1:] + ring[:1], strict=True):
            (x0, y0), (x1, y1) = sorted([a, b])
            if not x0 <= x <= x1:
                continue
            height = min(max(y, y0), y1) if x0 == x1 else y0 + (y1 - y0) * (x - x0) / (x1 - x0)
            if height == y:
                return "boundary"
            inside ^= x < x1 and height > y
    return "inside" if inside else "outside"


@functools.cache
def hard_join(name):
    random = np.random.default_rng(len(name))
    rings = stars(random, 6, 7, 8)
    rings = {
        "ordinary": rings,
        "float32": rings.astype(np.float32),
        "far": rings + 1e15,
        "huge": rings * 1e300,
        "very tiny": rings * 1e-300,
        "subnormal numbers": rings * 1e-322,
        "lattice points": np.rint(rings / 3),
        "all extremes": random.choice(EXTREMES, rings.shape),
    }[name]
    arrays = layout([rings[:1], rings[1:3], [], rings[3:]], rings.dtype)
    spots = hard_points(random, arrays[0], 400)
    exact = [[tuple(map(Fraction, vertex)) for vertex in ring] for ring in rings.tolist()]
    owners = [exact[:1], exact[1:3], [], exact[3:]]
    where = [[locate(tuple(map(Fraction, spot)), it) for it in owners] for spot in spots.tolist()]
    return spots, arrays, np.array(where)


@on_each_backend
@pytest.mark.parametrize(
    "name",
    [
        "ordinary",
        "float32",
        "far",
        "huge",
        "very tiny",
        "subnormal numbers",
        "lattice points",
        "all extremes",
    ],
)
def test_joins_equal_exact_fractions(place, name):
    spots, arrays, where = hard_join(name)
    assert all((where == it).sum() >= 20 for it in ("inside", "boundary", "outside"))
    for predicate, matches in ("contains", where == "inside"), ("intersects", where != "outside"):
        pairs = place.run(polygons.join, spots, *arrays, predicate=predicate)
        assert np.array_equal(pairs, np.nonzero(matches))
        labels = place.run(polygons.label, spots, *arrays, predicate=predicate)
        assert np.array_equal(labels, np.where(matches.any(1), matches.argmax(1), -1))


@on_each_backend
@pytest.mark.parametrize("exponent", [-1000, -400, 0, 400, 1000])
def test_growth_at_any_scale(place, exponent):
    unit = 2.0**exponent
    triangle = layout([[np.array([[0, 0], [8, 0], [0, 8]]) * unit]])
    spots = np.array([[4.5, 4.5], [5, 5], [-0.5, -0.5], [-0.9, -0.9], [4, -0.9]]) * unit
    assert place.run(polygons.label, spots, *triangle, grow=unit).tolist() == [0, -1, 0, -1, 0]


@on_each_backend
def test_a_sieve_of_900_holes(place):
    holes = [square(x + 1, y + 1, x + 2, y + 2) for y in range(0, 60, 2) for x in range(0, 60, 2)]
    sieve = layout([[*holes[:500], square(0, 0, 61, 61), *holes[500:]]])
    areas, centroids, _ = place.run(polygons.measure, *sieve)
    assert areas.tolist() == [61**2 - 900] and centroids.tolist() == [[30.5, 30.5]]
    spots = np.random.default_rng(0).integers(1, 244, (2000, 2)) / 4
    in_hole = (np.floor(spots) % 2 == 1) | ((spots % 2 == 0) & (spots > 0))
    assert np.array_equal(place.run(polygons.label, spots, *sieve) == 0, ~in_hole.all(1))


@on_fast_backends
def test_crowded_polygons_count_as_they_pair(place):
    """Nested squares, so that whole groups of them hold a point, or miss it, or neither."""
    halves = np.linspace(4, 7.9, 3000)
    nested = layout([[square(-half, -half, half, half)] for half in halves])
    spots = np.random.default_rng(0).uniform(-8, 8, (300, 2))
    spots[:100, 0] = halves[::30]
    expected = np.nonzero(np.abs(spots).max(1)[:, None] < halves)
    assert place.run(polygons.count, spots, *nested) == len(expected[0])
    assert np.array_equal(place.run(polygons.join, spots, *nested), expected)


def plain_leaves(spots, leaf_size):
    """The rectangles, and each one's rows, as geodet/quadtree.h words it."""

    def cut(low, high):
        return max(low / 2 + min(high, LARGEST) / 2, math.nextafter(low, math.inf))

    rows = np.flatnonzero(np.isfinite(spots).all(1))
    (x0, y0), (right, top) = spots[rows].min(0).tolist(), spots[rows].max(0).tolist()
    width = max(right - x0, top - y0)
    x1 = max(x0 + width, math.nextafter(right, math.inf))
    y1 = max(y0 + width, math.nextafter(top, math.inf))
    pending = [(x0, y0, x1, y1, rows)]  # a stack, since it goes 2,000 levels deep
    while pending:
        x0, y0, x1, y1, rows = pending.pop()
        own = spots[rows]
        if len(rows) <= leaf_size or (own == own[0]).all():
            yield (x0, y0, x1, y1), rows
            continue
        x, y = cut(x0, x1), cut(y0, y1)
        for cell in (x, y, x1, y1), (x0, y, x, y1), (x, y0, x1, y), (x0, y0, x, y):
            held = ((own >= cell[:2]) & (own < cell[2:])).all(1)
            if held.any():
                pending.append((*cell, rows[held]))


@functools.cache
def hard_tiling(name):
    random = np.random.default_rng(0)
    spots, leaf_size = {
        "uniform": (random.uniform(-3, 5, (3000, 2)) * [1, 0.3], 40),
        "lattice": (random.integers(0, 9, (500, 2)).astype(float), 3),
        "outlier": (np.concatenate([random.random((300, 2)), [[1e30, -1e25], [np.nan, 0]]]), 9),
        "adjacent": (1 + random.integers(-4, 5, (200, 2)) * 2.0**-53, 1),
        "subnormal": (random.integers(-6, 7, (200, 2)) * 5e-324, 1),
        "extremes": (random.choice([*EXTREMES, math.nextafter(LARGEST, 0)], (12, 2)), 1),
        "largest": (np.array([[LARGEST, 0], [math.nextafter(LARGEST, 0), 0], [-LARGEST, 0]]), 1),
    }[name]
    return spots, leaf_size, list(plain_leaves(spots, leaf_size))


@on_each_backend
@pytest.mark.parametrize(
    "name", ["uniform", "lattice", "outlier", "adjacent", "subnormal", "extremes", "largest"]
)
def test_quadtrees_equal_a_plain_recursion(place, name):
    spots, leaf_size, expected = hard_tiling(name)
    leaves, labels, interior = place.run(polygons.quadtree, spots, leaf_size=leaf_size, margin=0.02)
    assert leaves.tolist() == [list(cell) for cell, _ in expected]
    assert np.array_equal(labels >= 0, np.isfinite(spots).all(1))
    for leaf, (_, rows) in enumerate(expected):
        assert (labels[rows] == leaf).all()
    with np.errstate(over="ignore"):
        room = np.minimum(spots - leaves[labels, :2], leaves[labels, 2:] - spots).min(1)
    assert np.array_equal(interior, room > 0.02)


@everywhere
def test_quadtrees_end_on_a_wide_square_and_on_equal_points(place):
    corners = np.array(square(0, 0, 40_000, 40_000), np.float32)
    assert place.run(polygons.quadtree, corners, leaf_size=1)[1].tolist() == [0, 1, 3, 2]
    leaves, labels, _ = place.run(polygons.quadtree, np.full((100, 2), 7.0), leaf_size=10)
    assert len(leaves) == 1 and labels.tolist() == [0] * 100
    leaves, labels, interior = place.run(polygons.quadtree, np.full((2, 2), np.nan), leaf_size=1)
    assert leaves.shape == (0, 4) and labels.tolist() == [-1, -1] and not interior.any()


def test_a_margin_is_a_number():
    with pytest.raises(geodet.ArgumentError, match="margin is None"):
        polygons.quadtree(np.zeros((1, 2)), 1, margin=None)


@on_each_backend
def test_other_points_get_the_leaf_that_holds_them(place):
    """The outlier's levels are skipped, and a point in one of those must not take a leaf."""
    random = np.random.default_rng(0)
    spots = np.concatenate([random.random((50, 2)), [[1000, 1000]]])
    tree = polygons.Quadtree(place.put(spots), 2, backend=place.backend)
    others = (random.uniform(-1, 3, (500, 2)) ** 3).astype(np.float32)
    leaves = to_numpy(tree.leaves)
    held = ((others[:, None] >= leaves[:, :2]) & (others[:, None] < leaves[:, 2:])).all(2)
    labels = to_numpy(tree.label(place.put(others), index_dtype="int32")[0])
    assert np.array_equal(labels, np.where(held.any(1), held.argmax(1), -1))
    assert 10 < (labels >= 0).sum() < 490 and len(tree) == len(leaves)
    with pytest.raises(geodet.ArgumentError, match="margin is -1"):
        tree.label(place.put(others), margin=-1)

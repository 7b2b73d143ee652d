"""geodet.polygons and the neighbour graph: known answers, real data, bad input and memory."""

import re
import subprocess
import sys

import numpy as np
import pytest
import torch

import geodet
from geodet import points, polygons
from plane_cases import (
    Place,
    everywhere,
    layout,
    on_each_backend,
    on_fast_backends,
    square,
    stars,
    xenium,
)
from sphere_cases import to_numpy

UNIT = layout([[square(0, 0, 1, 1)]])


@everywhere
def test_xenium_counts(place):
    transcripts, vertices, offsets = xenium()
    areas, _, _ = place.run(polygons.measure, vertices, offsets)
    grow = place.put(0.05 * np.sqrt(areas / np.pi))
    assert place.run(polygons.count, transcripts, vertices, offsets) == 2957
    assert len(place.run(polygons.join, transcripts, vertices, offsets, grow=grow)[0]) == 3191
    assert place.run(points.graph, transcripts, k=5, max_distance=5).shape == (2, 49775)


@everywhere
def test_a_shared_edge_is_contained_in_neither_and_intersects_both(place):
    halves = layout([[square(-1, -1, 0, 1)], [square(0, -1, 1, 1)]])
    origin = np.zeros((1, 2))
    assert np.shape(place.run(polygons.join, origin, *halves)) == (2, 0)
    pairs = place.run(polygons.join, origin, *halves, predicate="intersects", index_dtype="int32")
    assert np.array(pairs).tolist() == [[0, 0], [0, 1]] and pairs[0].dtype == np.int32
    assert place.run(polygons.label, origin, *halves).tolist() == [-1]
    assert place.run(polygons.label, origin, *halves, grow=[0, 1e-9]).tolist() == [1]


@on_fast_backends
def test_a_count_past_32_bits(place):
    inside = np.random.default_rng(0).uniform(0.01, 0.99, (70_000, 2)).astype(np.float32)
    vertices = np.tile(UNIT[0], (70_000, 1))
    assert place.run(polygons.count, inside, vertices, np.arange(70_001) * 4) == 4_900_000_000


@on_each_backend
def test_growth_is_strict_and_round_at_corners(place):
    near = np.array([[6, 0.5], [np.nextafter(6, 0), 0.5], [4, 5], [4, 4.99], [5, 5]])
    assert place.run(polygons.label, near, *UNIT, grow=5).tolist() == [-1, 0, -1, 0, -1]


@everywhere
def test_nothing_is_legal(place):
    nothing, some = np.empty((0, 2), np.float32), np.full((3, 2), 0.5)
    assert place.run(polygons.count, nothing, *UNIT) == 0
    assert place.run(polygons.label, some, *layout([])).tolist() == [-1] * 3
    assert np.shape(place.run(polygons.join, some, *layout([[], []]), grow=1)) == (2, 0)
    assert [it.shape for it in place.run(polygons.measure, *layout([]))] == [(0,), (0, 2), (0, 4)]
    assert place.run(points.graph, nothing, k=3).shape == (2, 0)


@everywhere
def test_graph_lists_the_neighbours_that_exist(place):
    corners = np.array(square(0, 0, 1, 1), np.float32)
    edges = place.run(points.graph, corners, k=1, max_distance=100, include_self=False)
    assert edges.tolist() == [[0, 1, 2, 3], [1, 0, 1, 0]] and edges.dtype == np.int64
    queries = place.put(np.array([[9, 9], [1, 0.25], [0, 0]], np.float32))
    options = {"offsets": [0, 3, 4], "queries": queries, "query_offsets": [0, 2, 3]}
    edges = place.run(points.graph, corners, k=3, max_distance=1.01, index_dtype="int32", **options)
    assert edges.tolist() == [[1, 1, 2], [1, 2, 3]] and edges.dtype == np.int32


def test_an_index_owns_its_polygons_and_joins_chunks(device):
    random = np.random.default_rng(1)
    vertices, offsets = stars(random, 40, 9, 60).reshape(-1, 2), np.arange(41) * 9
    spots = random.uniform(0, 60, (3000, 3))[:, :2]
    expected = polygons.join(spots, vertices, offsets, grow=0.5, backend="reference")
    areas = polygons.measure(vertices, offsets, backend="reference").areas
    spots = torch.as_tensor(spots, device=device)
    index = polygons.Index(vertices, offsets, grow=0.5, like=spots)
    vertices[:] = offsets[:] = 0
    assert len(index) == 40 and index.count(spots) == len(expected[0]) > 1000
    assert np.array_equal(to_numpy(index.measure().areas), areas)
    for chunks in spots, iter([spots[:10], spots[:0], spots[10:]]):
        parts = [torch.stack(pairs) for pairs in index.join_chunks(chunks, chunk_rows=700)]
        assert len(parts) >= 5 and np.array_equal(to_numpy(torch.cat(parts, 1)), expected)


CHUNKS = """
import sys
import numpy as np
from geodet import polygons

def peak():
    return int(next(it for it in open("/proc/self/status") if "VmHWM" in it).split()[1]) << 10

index = polygons.Index(np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]]), [0, 4])
chunk = np.full((500_000, 2), 0.5, np.float32)
before = peak()
last = [pairs[0][-1] for pairs in index.join_chunks(chunk.copy() for _ in range(40))][-1]
count = index.count(np.broadcast_to(chunk[0], (30_000_000, 2)))
print(last, count, peak() - before, "shapely" in sys.modules)
"""


def test_memory_does_not_grow_with_the_chunks():
    """Held at once, either call's points and offsets would take 320 MB or more."""
    output = subprocess.check_output([sys.executable, "-c", CHUNKS], text=True)
    last, count, growth, imported_shapely = output.split()
    assert (int(last), int(count), imported_shapely) == (19_999_999, 30_000_000, "False")
    assert int(growth) < 120e6


TWO = layout([[square(0, 0, 1, 1)], [square(0, 0, 9, 9), square(1, 1, 2, 2)]])
BROKEN = TWO[0].copy()
BROKEN[9, 1] = np.nan


@on_each_backend
@pytest.mark.parametrize(
    ("arrays", "options", "words"),
    [
        ((TWO[0], [1, 4, 8, 12]), {}, "ring_offsets starts at 1"),
        ((TWO[0], [0, 8, 4, 12]), {}, "ring_offsets falls from 8 to 4 at entry 2"),
        ((TWO[0], [0, 4, 8, 13]), {}, "ring_offsets ends at 13, but vertices has 12 rows"),
        ((TWO[0], np.zeros(0, int)), {}, "ring_offsets has shape [0], expected [1]"),
        ((TWO[0], [0.0, 12.0]), {}, "ring_offsets has shape (2,) and dtype float64"),
        ((TWO[0],), {}, "ring_offsets is None"),
        ((*TWO[:2], [0, 2, 1, 3]), {}, "polygon_offsets falls from 2 to 1 at entry 2"),
        ((*TWO[:2], [0, 1, 2]), {}, "polygon_offsets ends at 2, but ring_offsets has 3 rings"),
        ((np.int64([[0, 0], [2**53 + 1, 0], [0, 1]]), [0, 3]), {}, "numbers of 2^53 or more"),
        ((BROKEN, *TWO[1:]), {}, "vertex 9, in ring 2 of polygon 1, is (2, nan)"),
        ((np.zeros((4, 3)), [0, 4]), {}, "vertices has shape (4, 3), expected [rows, 2]"),
        (TWO, {"grow": [1, -2]}, "grow is -2 for polygon 1"),
        (TWO, {"grow": np.inf}, "grow is inf for polygon 0"),
        (TWO, {"grow": [1, 2, 3]}, "one for each of the 2 polygons"),
        (TWO, {"predicate": "within"}, "predicate is 'within'"),
        (TWO, {"index_dtype": "int16"}, "index_dtype is 'int16'"),
    ],
)
def test_bad_input_is_named(place, arrays, options, words):
    inside = np.full((1, 2), 0.5)
    with pytest.raises(geodet.ArgumentError, match=re.escape(words)):
        place.run(polygons.join, inside, *arrays, **options)
    assert place.run(polygons.count, inside, *TWO) == 2


@on_each_backend
@pytest.mark.parametrize("dtype", [np.int64, np.uint8, np.float32])
def test_whole_numbers_and_outlines_of_under_three_vertices(place, dtype):
    vertices = np.array([[0, 0], [2, 2], [1, 1], [0, 0], [4, 0], [4, 4], [0, 4]], dtype)
    rings, inside = [0, 0, 2, 3, 7, 7], np.array([[1, 1], [3, 1], [5, 1]], dtype)
    assert place.run(polygons.label, inside, vertices, rings).tolist() == [3, 3, -1]
    assert place.run(polygons.count, inside, vertices, rings) == 2
    areas, centroids, _ = place.run(polygons.measure, vertices, rings)
    assert areas.tolist() == [0, 0, 0, 16, 0]
    assert centroids[1:4].tolist() == [[1, 1], [1, 1], [2, 2]] and np.isnan(centroids[::4]).all()
    assert place.run(polygons.measure, vertices, rings, [0, 5])[0].tolist() == [16]


@pytest.mark.gpu
def test_a_slide_on_cuda_equals_the_cpu():
    """Too large for the reference, which the case table checks both against."""
    random = np.random.default_rng(2)
    slide = (
        random.random((5_000_000, 2), np.float32) * 6000,
        stars(random, 100_000, 13, 6000).reshape(-1, 2).astype(np.float32),
        np.arange(100_001) * 13,
    )
    host, gpu = Place("numpy", "cpu"), Place("cuda", None)
    expected = host.run(polygons.join, *slide, grow=0.25)
    with torch.cuda.stream(torch.cuda.Stream()):
        assert np.array_equal(gpu.run(polygons.join, *slide, grow=0.25), expected)

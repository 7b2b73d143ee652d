"""Searches in any dimensions, by cosine, in balls and in dense batches, and voxels."""

# ruff: noqa: F811

import pickle

import numpy as np
import pytest
import torch

import geodet
from geodet import points, segments
from grouping_cases import bits, put  # noqa: F401
from sphere_cases import to_numpy

OFFSETS, QUERY_OFFSETS = [0, 150, 150, 260], [0, 12, 15, 20]


def scene(dims, metric):
    """Points, queries, and SciPy's distances, which are infinite between clouds."""
    distance = pytest.importorskip("scipy.spatial.distance")
    random = np.random.default_rng(dims)
    cloud, queries = random.normal(size=(260, dims)), random.normal(size=(20, dims))
    table = distance.cdist(queries, cloud, metric)
    of_point, of_query = (np.repeat(range(3), np.diff(ends)) for ends in (OFFSETS, QUERY_OFFSETS))
    return cloud, queries, np.where(of_query[:, None] == of_point, table, np.inf)


def assert_found(found, rows, table):
    index, distance = map(to_numpy, found)
    np.testing.assert_array_equal(index, rows)
    expected = np.where(rows < 0, np.inf, np.take_along_axis(table, rows, 1))
    np.testing.assert_allclose(distance, expected, rtol=1e-13, atol=1e-15)


SPACES = [(1, "euclidean"), (3, "euclidean"), (70, "euclidean"), (2, "cosine"), (33, "cosine")]


@pytest.mark.parametrize(("dims", "metric"), SPACES)
def test_searches_equal_scipys(put, dims, metric):
    cloud, queries, table = scene(dims, metric)
    radius = float(np.quantile(table[np.isfinite(table)], 0.0501))
    inside = [np.flatnonzero(row < radius) for row in table]
    assert max(map(len, inside)) > 5 > min(map(len, inside))
    cloud, tree = put(cloud), points.Index(put(cloud), offsets=OFFSETS)
    asked = {"queries": put(queries), "query_offsets": QUERY_OFFSETS, "metric": metric}

    nearest = np.where(np.isfinite(np.sort(table)), np.argsort(table), -1)[:, :40]
    assert_found(points.knn(cloud, 40, offsets=OFFSETS, **asked), nearest, table)
    assert_found(tree.knn(40, **asked), nearest, table)
    edges = points.graph(cloud, 40, offsets=OFFSETS, **asked).tolist()
    assert edges == [np.nonzero(nearest >= 0)[0].tolist(), nearest[nearest >= 0].tolist()]

    first = np.array([[*rows, *[-1] * 5][:5] for rows in inside])
    assert_found(points.ball(cloud, radius, 5, offsets=OFFSETS, **asked), first, table)
    assert_found(tree.ball(radius, 5, **asked), first, table)

    for limit in (None, 5, 0):
        found = points.within(cloud, radius, offsets=OFFSETS, limit=limit, **asked)
        assert type(found[0]) is type(cloud)
        row_offsets, index, distance = map(to_numpy, found)
        assert np.diff(row_offsets).tolist() == [len(rows[:limit]) for rows in inside]
        assert index.tolist() == [row for rows in inside for row in rows[:limit]]
        expected = table[np.repeat(range(20), np.diff(row_offsets)), index]
        np.testing.assert_allclose(distance, expected, rtol=1e-13, atol=1e-15)


@pytest.mark.parametrize("dims", [1, 5, 40])
def test_sampling_in_any_dimensions(put, dims):
    cloud = np.random.default_rng(0).normal(size=(90, dims))
    taken = [0]
    while len(taken) < 20:
        taken.append(((cloud[:, None] - cloud[taken]) ** 2).sum(2).min(1).argmax())
    assert points.farthest(put(cloud), 20).tolist() == taken


def test_known_answers(put):
    line = put(np.float32([[0], [1], [2], [np.nan], [1]]))
    row_offsets, index, distance = points.within(line, 2, include_self=False, index_dtype="int32")
    assert row_offsets.tolist() == [0, 2, 5, 7, 7, 10] and "int32" in str(index.dtype)
    assert index.tolist() == [1, 4, 0, 2, 4, 1, 4, 0, 1, 2]
    assert distance.tolist() == [1, 1, 1, 1, 0, 1, 1, 1, 0, 1]
    assert points.ball(line, 9, 2, include_self=False)[0][:, 0].tolist() == [1, 0, 0, -1, 0]
    assert [part.tolist() for part in points.within(line[:0], 1)] == [[0], [], []]
    arrows = put(np.float32([[2, 0], [0, 0], [-1e30, 0], [1e-30, 0]]))
    index, distance = points.knn(arrows, 4, metric="cosine")
    assert index[:2].tolist() == [[0, 3, 2, -1], [-1] * 4]
    assert distance[0].tolist() == [0, 0, 2, np.inf]


@pytest.mark.parametrize("separate", [False, True])
def test_a_dense_batch_is_its_clouds_one_by_one(put, separate):
    random = np.random.default_rng(0)
    clouds = put(random.random((3, 4, 30), np.float32).transpose(0, 2, 1))
    queries = put(random.random((3, 7, 4), np.float32)) if separate else None
    alone = [(clouds[i], queries[i] if separate else None) for i in range(3)]
    tree = pickle.loads(pickle.dumps(points.Index(clouds)))
    searches = [
        (lambda x, y: points.knn(x, 31, queries=y), tree.knn(31, queries=queries)),
        (lambda x, y: points.ball(x, 0.5, 4, queries=y), tree.ball(0.5, 4, queries=queries)),
    ]
    for search, indexed in searches:
        expected = zip(*(map(to_numpy, search(*pair)) for pair in alone), strict=True)
        for once, again, parts in zip(search(clouds, queries), indexed, expected, strict=True):
            assert once.shape == again.shape == np.shape(parts)
            assert bits(once) == bits(again) == bits(np.stack(parts))

    edges = points.graph(clouds, 3, queries=queries, max_distance=0.4)
    parts = [points.graph(x, 3, queries=y, max_distance=0.4).T.tolist() for x, y in alone]
    assert edges.T.tolist() == [[i, *edge] for i, part in enumerate(parts) for edge in part]

    row_offsets, *lists = points.within(clouds, 0.5, queries=queries)
    parts = [[*map(to_numpy, points.within(x, 0.5, queries=y))] for x, y in alone]
    assert np.diff(to_numpy(row_offsets)).tolist() == [n for p in parts for n in np.diff(p[0])]
    for which, found in enumerate(lists, 1):
        assert bits(found) == bits(np.concatenate([part[which] for part in parts]))


def test_a_dense_batch_is_sampled(put):
    clouds = put(np.random.default_rng(0).random((3, 30, 3)))
    for start, rows in ((None, [0, 0, 0]), (4, [4, 4, 4]), (put([29, 0, 7]), [29, 0, 7])):
        expected = [points.farthest(clouds[i], 5, start=rows[i]).tolist() for i in range(3)]
        assert points.farthest(clouds, 5, start=start).tolist() == expected


@pytest.mark.parametrize("shape", [(0, 5, 3), (2, 0, 3)])
def test_an_empty_dense_batch(put, shape):
    clouds, queries = put(np.zeros(shape)), put(np.zeros((shape[0], 2, 3)))
    assert points.knn(clouds, 2, queries=queries)[0].tolist() == [[[-1] * 2] * 2] * shape[0]
    assert points.graph(clouds, 2).shape == (3, 0)
    assert points.farthest(clouds, 0).shape == (shape[0], 0)
    assert points.within(clouds, 1)[0].tolist() == [0]
    assert [part.shape for part in points.voxels(clouds, 1)] == [shape[:2], (0,)]


@pytest.mark.parametrize("stray", [-1e9, -3.4e38])
def test_a_stray_point_does_not_round_the_others_into_one_voxel(put, stray):
    cloud = np.float32([[0], [1], [1.25], [5], [stray]])
    labels, _ = points.voxels(put(cloud), 1)
    assert labels.tolist() == [1, 2, 2, 3, 0]


@pytest.mark.parametrize(("size", "origin"), [(0.3, None), ([0.5, 0.1, 2, 1], -0.7)])
def test_voxels_equal_numpys(put, size, origin):
    clouds = np.random.default_rng(0).normal(size=(2, 200, 4)).astype(np.float32) / 3
    corner = clouds.min(1, keepdims=True) if origin is None else np.float32(origin)
    cells = np.floor((clouds - corner) / np.float32(size))
    keys = np.column_stack([np.repeat([0, 1], 200), cells.reshape(-1, 4)[:, ::-1]])
    voxels, labels, counts = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
    expected = labels.ravel().tolist(), counts.tolist(), [0, sum(voxels[:, 0] == 0), len(voxels)]
    options = {"origin": origin, "return_offsets": True}
    found = points.voxels(put(clouds.reshape(-1, 4)), size, offsets=[0, 200, 400], **options)
    assert tuple(part.tolist() for part in found) == expected
    dense, counts = points.voxels(put(clouds), put(np.array(size)), origin=origin)
    assert dense.tolist() == labels.reshape(2, 200).tolist()
    assert segments.sum(put(np.ones((2, 200))), dense, len(counts)).tolist() == counts.tolist()


def test_a_point_that_is_not_finite_has_no_voxel(put):
    labels, counts = points.voxels(put([[2.5], [np.inf], [0], [2]]), 1, index_dtype="int32")
    assert (labels.tolist(), counts.tolist()) == ([1, -1, 0, 1], [1, 2])


def test_bad_input_is_named(put):
    cloud, dense = put(np.zeros((4, 2))), put(np.zeros((2, 4, 2)))
    calls = [
        (r"shape \(4, 0\), .* at least one dimension", lambda: points.knn(cloud[:, :0], 1)),
        (r"points has shape \(1, 2, 4, 2\)", lambda: points.Index(dense[None])),
        ("metric is 'city', expected \"euclidean\"", lambda: points.knn(cloud, 1, metric="city")),
        ("radius is nan", lambda: points.ball(cloud, np.nan, 1)),
        ("radius is -1", lambda: points.within(cloud, -1)),
        ("radius is None", lambda: points.Index(cloud).ball(None, 1)),
        ("limit is -1", lambda: points.within(cloud, 1, limit=-1)),
        ("no row of their own", lambda: points.within(cloud, 1, queries=cloud, include_self=False)),
        ("points is a dense batch", lambda: points.knn(dense, 1, offsets=[0, 4, 8])),
        ("takes no offsets", lambda: points.Index(dense, offsets=[0, 4, 8])),
        ("takes no offsets", lambda: points.farthest(dense, 1, offsets=[0, 4, 8])),
        ("takes no offsets", lambda: points.voxels(dense, 1, offsets=[0, 4, 8])),
        ("queries is a dense", lambda: points.within(dense, 1, queries=dense, query_offsets=[0])),
        (r"expected \[2, rows, 2\]", lambda: points.knn(dense, 1, queries=dense[:1])),
        (r"expected \[2, rows, 2\]", lambda: points.Index(dense).knn(1, queries=cloud)),
        (r"expected \[rows, 2\]", lambda: points.ball(cloud, 1, 1, queries=dense)),
        (r"count is \[1, 2\]", lambda: points.farthest(dense, [1, 2])),
        ("start has row 4, expected 0 to 3", lambda: points.farthest(dense, 1, start=[0, 4])),
        ("one for each of the 2 axes", lambda: points.voxels(cloud, [1, 2, 3])),
        ("size is '1'", lambda: points.voxels(cloud, "1")),
        ("size.* is 0", lambda: points.voxels(cloud, 0)),
        ("origin.* is inf", lambda: points.voxels(cloud, 1, origin=np.inf)),
    ]
    for words, call in calls:
        with pytest.raises(geodet.ArgumentError, match=words):
            call()


def test_a_result_too_large_is_refused_with_its_size(device):
    spot = torch.zeros(1 << 19, 2, device=device)
    with pytest.raises(
        geodet.OutOfMemoryError, match=f"{2**38} pairs and needs {12 * 2**38} bytes"
    ):
        points.within(spot, 1)
    assert points.within(spot[:9], 1)[1].shape == (81,)
    with pytest.raises(geodet.OutOfMemoryError, match=f"{2**39} neighbours and needs"):
        points.knn(spot.cpu().numpy(), 1 << 20)


@pytest.mark.gpu
def test_what_must_wait_is_refused_in_a_capture():
    cloud = torch.rand(50, 3, device="cuda")
    points.within(cloud, 0.1)
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        cloud.mul_(2)
        for function in (points.within, points.voxels):
            with pytest.raises(geodet.CaptureError):
                function(cloud, 0.1)

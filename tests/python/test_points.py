"""geodet.points on every back end and kind of array, against SciPy and known answers."""

# ruff: noqa: F811

import os
from pathlib import Path

import numpy as np
import pytest
import torch

import geodet
import geodet.torch
from geodet import points
from grouping_cases import put  # noqa: F401
from sphere_cases import to_numpy

gpu = pytest.mark.gpu


def on_a_line(*xs):
    return np.array([[x, 0, 0] for x in xs], np.float32)


def scan(name):
    if not os.environ.get("GEODET_TEST_DATA"):
        pytest.skip("GEODET_TEST_DATA is unset")
    return np.fromfile(Path(os.environ["GEODET_TEST_DATA"], "clouds", name), "<f4").reshape(-1, 3)


@pytest.mark.parametrize("dims", [2, 3])
def test_neighbours_equal_scipys(put, dims):
    spatial = pytest.importorskip("scipy.spatial")
    rng = np.random.default_rng(0)
    cloud, queries = rng.random((3000, dims)), rng.random((90, dims))
    offsets, query_offsets = [0, 2000, 2000, 3000], [0, 50, 60, 90]
    options = {"queries": put(queries), "query_offsets": put(query_offsets), "max_distance": 0.1}
    index, distance = points.knn(put(cloud), 12, offsets=put(offsets), **options)
    assert type(index) is type(put(cloud))
    again = points.Index(put(cloud), offsets=offsets).knn(12, index_dtype="int32", **options)
    index, distance = to_numpy(index), to_numpy(distance)
    assert (index.dtype, to_numpy(again[0]).dtype) == (np.int64, np.int32)
    np.testing.assert_array_equal(to_numpy(again[0]), index)
    assert (index[50:60] == -1).all()
    for first, end, asked in ((0, 2000, slice(0, 50)), (2000, 3000, slice(60, 90))):
        far, rows = spatial.cKDTree(cloud[first:end]).query(
            queries[asked], 12, distance_upper_bound=0.1
        )
        np.testing.assert_array_equal(index[asked], np.where(np.isinf(far), -1, rows + first))
        np.testing.assert_allclose(distance[asked], far, rtol=1e-15)


@pytest.mark.parametrize(
    ("dtype", "unit"), [("f4", 1e20), ("f4", 1e-30), ("f8", 1e200), ("f8", 1e-200)]
)
def test_squares_beyond_the_range_keep_their_order(put, dtype, unit):
    cloud = on_a_line(0, 2, 1, 5).astype(dtype) * np.array(unit, dtype)
    index, distance = points.knn(put(cloud), 2)
    assert index[0].tolist() == [0, 2] and distance[0].tolist() == [0, cloud[2, 0]]
    within = points.Index(put(cloud)).knn(4, max_distance=2.5 * unit)[0]
    assert within[0].tolist() == [0, 2, 1, -1]
    assert points.farthest(put(cloud), 3).tolist() == [0, 3, 1]


def test_small_inputs_with_known_answers(put):
    def rows(cloud, k, **options):
        return to_numpy(points.knn(put(cloud), k, **options)[0]).tolist()

    origin = put(on_a_line(0))
    assert rows(on_a_line(*range(300)), 256, queries=origin) == [list(range(256))]
    assert rows(on_a_line(3, 2, 1, 0), 2, queries=origin, max_distance=10) == [[3, 2]]
    assert rows(on_a_line(0, 1, 2), 3, queries=origin, max_distance=2) == [[0, 1, -1]]
    square = [[0.0, 0], [1, 0], [0, 1], [1, 1]]
    assert rows(square, 1, max_distance=100, include_self=False) == [[1], [0], [0], [1]]
    assert rows(on_a_line(0, np.nan, np.inf, 1), 3) == [[0, 3, -1], [-1] * 3, [-1] * 3, [3, 0, -1]]

    def samples(cloud, count, **options):
        return to_numpy(points.farthest(put(cloud), count, **options)).tolist()

    assert samples(on_a_line(0, 0, 1, 1), 4) == [0, 2, 1, 3]
    assert samples(on_a_line(0, np.nan, 1, 0), 4) == [0, 2, 3, 1]
    assert samples(on_a_line(0, 1, 5, 0, 4, 9), [1, 3], offsets=[0, 3, 6], start=[1, 4]) == [
        1,
        4,
        5,
        3,
    ]


@pytest.mark.parametrize(
    ("name", "first_six"),
    [
        ("room_scan1.xyz.f32", [0, 101779, 49468, 6341, 90956, 106051]),
        ("samp11-utm.xyz.f32", [0, 38009, 34801, 7151, 16851, 30135]),
    ],
)
def test_real_scans(put, name, first_six):
    cloud = scan(name)
    taken = to_numpy(points.farthest(put(cloud), 500))
    assert taken[:6].tolist() == first_six
    np.testing.assert_array_equal(taken, points.farthest(cloud, 500, backend="reference"))
    found = points.knn(put(cloud), 16, queries=put(cloud[::100]))
    expected = points.knn(cloud, 16, queries=cloud[::100], backend="reference")
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_array_equal(to_numpy(ours), theirs)


def test_bad_input_is_named_and_the_next_call_works(put):
    cloud = put(on_a_line(0, 1, 2))
    calls = {
        "offsets ends at 4, but points has 3 rows": lambda: points.knn(
            cloud, 1, offsets=put([0, 4])
        ),
        "offsets falls from 2 to 1": lambda: points.knn(cloud, 1, offsets=[0, 2, 1, 3]),
        "expected a leading 0": lambda: points.Index(cloud, offsets=[2, 3]),
        "whole numbers": lambda: points.knn(cloud, 1, offsets=[0, 2.5, 3]),
        "gives 1 clouds, but the points have 2": lambda: points.knn(
            cloud, 1, offsets=[0, 1, 3], queries=cloud
        ),
        "no row of their own": lambda: points.knn(cloud, 1, queries=cloud, include_self=False),
        "queries has shape": lambda: points.knn(cloud, 1, queries=cloud[:, :2]),
        r"points has shape \(3,\)": lambda: points.knn(cloud[0], 1),
        "k is -1": lambda: points.knn(cloud, -1),
        "max_distance is nan": lambda: points.knn(cloud, 1, max_distance=np.nan),
        "max_distance is an array": lambda: points.knn(cloud, 1, max_distance=np.ones(3)),
        "cloud 0 has 1 points, but 2 samples": lambda: points.farthest(cloud, 2, offsets=[0, 1, 3]),
        "count is 4": lambda: points.farthest(cloud, 4),
        "count is -1 for cloud 1": lambda: points.farthest(cloud, [1, -1], offsets=[0, 1, 3]),
        "features is None": lambda: points.query_and_group(None, cloud, 1),
        "row 3, expected 0 to 2": lambda: points.farthest(cloud, 1, start=3),
    }
    for words, call in calls.items():
        with pytest.raises(geodet.ArgumentError, match=words):
            call()
    assert to_numpy(points.farthest(cloud, 2)).tolist() == [0, 2]


@gpu
@pytest.mark.parametrize("place", ["cpu", "cuda"])
def test_a_graph_replays_on_new_points(place):
    cloud, offsets = torch.rand(5000, 3, device="cuda"), torch.tensor([0, 3000, 5000], device=place)

    def step():
        return (*points.knn(cloud, 8, offsets=offsets), points.farthest(cloud, 50, offsets=offsets))

    step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = step()
    cloud.uniform_()
    graph.replay()
    torch.testing.assert_close(results, step(), rtol=0, atol=0)
    if place == "cuda":
        offsets[2] = 9000
        graph.replay()
        with pytest.raises(geodet.ArgumentError, match="offset 2 is 9000"):
            geodet.synchronize(0)
        offsets[1:] = torch.tensor([100, 5000])
        graph.replay()
        torch.testing.assert_close(results, step(), rtol=0, atol=0)


@pytest.mark.parametrize("listed", [False, True])
def test_searches_compile(device, listed):
    def step(cloud, offsets, count):
        with torch.autocast(device, torch.bfloat16):
            few = cloud[points.farthest(cloud, count, offsets=offsets)]
            return points.knn(cloud, 4, offsets=offsets, queries=few, query_offsets=[0, 5, 10])

    torch.compiler.reset()
    compiled = torch.compile(step, fullgraph=True, backend="aot_eager")
    for rows in (40, 50, 60):
        cloud = torch.rand(3, rows, device=device).T.requires_grad_()
        offsets = [0, rows // 3, rows] if listed else torch.tensor([0, rows // 3, rows])
        arguments = cloud, offsets, [5, 5] if listed else 5
        found = compiled(*arguments)
        torch.testing.assert_close(found, step(*arguments), rtol=0, atol=0)
        assert found[1].dtype == torch.float32 and found[1].requires_grad


def test_the_operators_pass_opcheck(device):
    cloud, offsets = torch.rand(30, 3, device=device).half(), torch.tensor([0, 10, 30])
    search = (cloud, offsets, None, None, 3, 0.5, False, "int32", None)
    torch.library.opcheck(torch.ops.geodet.points_knn, search)
    for total in (5, None):
        sampling = (cloud, offsets, torch.tensor([2, 3]), None, total, "int64", None)
        torch.library.opcheck(torch.ops.geodet.points_farthest, sampling)


def test_whole_coordinates_are_exact_or_refused():
    distance = points.knn(np.array([[0, 0], [3, 0]]), 1, queries=np.float32([[2.5, 0]]))[1]
    assert distance.tolist() == [[0.5]]
    with pytest.raises(geodet.ArgumentError, match=r"points has whole numbers of 2\^53"):
        points.knn(np.array([[2**53, 0], [2**53 + 1, 0]]), 2)


@pytest.mark.parametrize(
    ("own", "given"), [("float32", "int32"), ("float64", "float16"), ("float16", "float64")]
)
def test_queries_of_another_precision_are_named_as_given(convert, own, given):
    cloud, queries = convert(np.eye(3, dtype=own)), convert(np.eye(3, dtype=given))
    with pytest.raises(geodet.ArgumentError, match=f"queries has dtype {given}, expected {own}"):
        points.knn(cloud, 1, queries=queries)


@pytest.mark.parametrize("listed", [[[0.1, 0.9, 0]], [(0, 2, 0)]])
def test_listed_queries_take_the_precision_of_the_points(convert, listed):
    cloud = convert(np.eye(3, dtype=np.float32))
    for search in (
        lambda queries: points.Index(cloud).knn(2, queries=queries),
        lambda queries: points.within(cloud, 1.5, queries=queries),
    ):
        for pair in zip(search(listed), search(convert(np.float32(listed))), strict=True):
            np.testing.assert_array_equal(*map(to_numpy, pair), strict=True)


def test_a_batch_vector_gets_a_recipe_for_offsets():
    cloud, batch = torch.rand(5, 3), torch.tensor([0, 0, 0, 1, 1])
    with pytest.raises(geodet.ArgumentError, match="not a batch vector"):
        points.knn(cloud, 1, offsets=batch)
    assert points.farthest(cloud, 1, offsets=[0, 1, 2, 3, 5]).tolist() == [0, 1, 2, 3]


def test_a_list_of_tensors_is_refused():
    cloud = torch.rand(5, 3)
    with pytest.raises(geodet.ArgumentError, match="points is a list of PyTorch arrays"):
        points.knn([cloud, cloud], 1)
    with pytest.raises(geodet.ArgumentError, match="queries is a list of PyTorch arrays"):
        points.knn(cloud, 1, queries=[cloud[0]])


@pytest.mark.parametrize("dtype", [torch.int32, np.int32, np.dtype("int32")], ids=str)
def test_index_dtype_may_be_a_dtype(dtype):
    cloud = torch.rand(5, 3)
    assert points.knn(cloud, 1, index_dtype=dtype)[0].dtype == torch.int32
    assert points.graph(cloud.numpy(), 1, index_dtype=dtype).dtype == np.int32

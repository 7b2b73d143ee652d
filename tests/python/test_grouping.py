"""Grouping on every back end and kind of array, against NumPy's indexing and known answers."""

import numpy as np
import pytest

import geodet
from geodet import points
from grouping_cases import bits, put  # noqa: F401
from sphere_cases import to_numpy

# ruff: noqa: F811

DTYPES = [np.float16, np.float32, np.float64]
ROWS, QUERIES, K, CHANNELS = 30, 11, 7, 12


def problem(dtype, *shapes):
    random = np.random.default_rng(0)
    index = random.integers(-1, ROWS, (QUERIES, K))
    index[3] = index[5, ::2] = -1
    return index, *(random.normal(size=it).astype(dtype) for it in [(ROWS, CHANNELS), *shapes])


def working(array):
    return array.astype(np.promote_types(array.dtype, np.float32))


def masked(index, array):
    return np.where(index[..., None] >= 0, array, 0).astype(array.dtype)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("dims", "precision"), [(2, np.float64), (3, np.float32)])
def test_group(put, dtype, dims, precision):
    index, features = problem(dtype)
    _, _, cloud, queries = problem(precision, (ROWS, dims), (QUERIES, dims))
    relative = (cloud[index] - queries[:, None]).astype(working(features).dtype).astype(dtype)
    grouped = points.group(put(features), put(index), points=put(cloud), queries=put(queries))
    assert grouped.shape == (QUERIES, K, dims + CHANNELS)
    assert bits(grouped) == bits(masked(index, np.concatenate([relative, features[index]], -1)))
    strided = points.group(put(features)[:, ::2], put(index.astype(np.int32)).T)
    assert bits(strided) == bits(masked(index.T, features[index.T, ::2]))


@pytest.mark.parametrize("dtype", DTYPES)
def test_subtract(put, dtype):
    index, features, centres = problem(dtype, (QUERIES, CHANNELS))
    expected = masked(index, centres[:, None] - features[index])
    assert bits(points.subtract(put(centres), put(features), put(index))) == bits(expected)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("width", [(), (1,), (4,), (CHANNELS,)])
def test_aggregate_adds_in_rising_order_and_rounds_once(put, dtype, width):
    index, features, positions, weights = problem(
        dtype, (QUERIES, K, CHANNELS), (QUERIES, K, *width)
    )
    weights[index < 0] = np.nan
    tiled = np.tile(weights.reshape(QUERIES, K, -1), CHANNELS)[..., :CHANNELS]
    terms = masked(index, (working(features)[index] + positions) * tiled)
    result = points.aggregate(put(features), put(weights), put(index), positions=put(positions))
    assert bits(result) == bits(terms.cumsum(1)[:, -1].astype(dtype))


def test_query_and_group_stays_in_each_cloud_and_within_reach(put):
    cloud = put(np.array([[0, 0], [1, 0], [5, 0], [0, 1], [0, 3]], np.float32))
    features = put(np.arange(1, 6, dtype=np.float32)[:, None])
    options = {"offsets": [0, 3, 5], "max_distance": 3}
    grouped, index = points.query_and_group(features, cloud, 2, **options)
    assert index.tolist() == [[0, 1], [1, 0], [2, -1], [3, 4], [4, 3]]
    assert grouped[:, 1].tolist() == [[1, 0, 2], [-1, 0, 1], [0, 0, 0], [0, 2, 5], [0, -2, 4]]
    options |= {"queries": cloud[1:4:2], "query_offsets": [0, 1, 2], "relative": False}
    assert points.query_and_group(features, cloud, 2, **options)[0].tolist() == [
        [[2], [1]],
        [[4], [5]],
    ]


@pytest.mark.parametrize(
    ("dtype", "precision"), [(np.float32, np.float64), (np.float64, np.float32)]
)
def test_interpolate(put, dtype, precision):
    cloud = np.array([[0, 0], [4, 0], [9, 9]], precision)
    queries = np.array([[1, 0], [4, 0], [0, 0], [0, 0]], precision)
    features = np.array([[8], [16], [5]], dtype)
    result = points.interpolate(
        put(features), put(cloud), put(queries), offsets=[0, 2, 2, 3], query_offsets=[0, 2, 3, 4]
    )
    assert to_numpy(result).dtype == dtype
    np.testing.assert_allclose(to_numpy(result)[:, 0], [10, 16, 0, 5], rtol=3e-7)


def test_empty_arrays(put):
    features, index = put(np.ones((4, 3), np.float32)), put(np.zeros((2, 0), np.int64))
    assert points.group(features, index).shape == (2, 0, 3)
    assert points.aggregate(features, features[:2, :0], index).tolist() == [[0, 0, 0]] * 2
    assert points.group(features[:0], put([[-1]])).tolist() == [[[0, 0, 0]]]


FEATURES, INDEX, CLOUD = np.ones((4, 6), np.float32), np.zeros((2, 3), int), np.ones((4, 3))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: points.group(FEATURES, [[0, 1], [4, 0]]), "element 2 of index is 4, .* below 4"),
        (lambda: points.group(FEATURES, [[-2]]), "element 0 of index is -2"),
        (lambda: points.group(FEATURES, [[1 << 32]]), "element 0 of index is 4294967296"),
        (lambda: points.group(FEATURES, [0, 1]), r"index has shape \(2,\)"),
        (lambda: points.group(FEATURES, [[0.0]]), "index has dtype float64, expected int32"),
        (lambda: points.group(FEATURES, INDEX.astype("?")), "index has dtype bool"),
        (lambda: points.group(FEATURES[0], INDEX), r"features has shape \(6,\)"),
        (lambda: points.group(INDEX, INDEX), "features has dtype int64, expected float16"),
        (lambda: points.group(FEATURES, INDEX, points=CLOUD), r"queries .* \[4, 3\], .* \[2, 3\]"),
        (lambda: points.group(FEATURES, INDEX, points=CLOUD[:2]), r"points .* expected \[4, 3\]"),
        (lambda: points.group(FEATURES, INDEX, queries=CLOUD), "without points"),
        (lambda: points.subtract(FEATURES, FEATURES, INDEX), r"centres .* expected \[2, 6\]"),
        (lambda: points.aggregate(FEATURES, np.ones((2, 3, 4)), INDEX), "has 4 .* the 6 channels"),
        (lambda: points.aggregate(FEATURES, np.ones((2, 4)), INDEX), r"weights .* \[2, 3\]"),
        (lambda: points.interpolate(FEATURES, CLOUD[:3], CLOUD), "4 rows, but there are 3 points"),
    ],
)
def test_bad_input_is_named_and_the_next_call_works(call, words):
    with pytest.raises(geodet.ArgumentError, match=words):
        call()
    assert points.group(FEATURES, INDEX).sum() == 36
